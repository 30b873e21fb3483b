"""Has the first release's binary write the files beside this script. See README.md.

Usage: python3 record.py BINARY
"""

import base64
import gzip
import hmac
import json
import re
import signal
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.parse
import urllib.request
from datetime import datetime, timedelta, timezone
from pathlib import Path

HERE = Path(__file__).parent
BINARY = sys.argv[1]
LISTEN = "127.0.0.1:18415"
URL = "http://" + LISTEN
EMAIL, PASSWORD = "ana@example.com", "an invented password"
SECRET_KEY = "an invented secret key that protects nothing"


class Client:
    def __init__(self, key=None):
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
        self.headers = {"Authorization": "Bearer " + key} if key else {}

    def send(self, path, data=None, headers=None, method=None):
        request = urllib.request.Request(URL + path, data, self.headers | (headers or {}), method=method)
        try:
            return self.opener.open(request).read()
        except urllib.error.HTTPError as refusal:
            raise RuntimeError(f"{path}: {refusal.code} {refusal.read().decode()}") from None

    def get(self, route):
        return json.loads(self.send("/api/v1" + route))

    def post(self, route, /, **fields):
        body = json.dumps(fields).encode()
        return json.loads(self.send("/api/v1" + route, body, {"Content-Type": "application/json"}))

    def upload(self, route, /, **files):
        part = '--part\r\nContent-Disposition: form-data; name="{0}"; filename="{0}.csv"\r\n\r\n{1}\r\n'
        body = "".join(part.format(name, "\n".join(rows)) for name, rows in files.items()) + "--part--\r\n"
        self.send("/api/v1" + route, body.encode(), {"Content-Type": "multipart/form-data; boundary=part"})


def stale(*args, typed=""):
    return subprocess.check_output([BINARY, *args, "--data", data], input=typed, text=True).strip()


def wait_until(ready):
    for _ in range(600):
        if ready():
            return
        time.sleep(0.1)
    raise TimeoutError


def source(id, trust="trusted", type="api"):
    agent.post("/sources", id=id, name=id.capitalize(), trust=trust, type=type)


def fact(id, content, source_id="crm"):
    agent.post("/nodes", id=id, kind="fact", content=content, source_id=source_id)


def action(id, on, about=(), **arguments):
    """Each action makes a call of its own, unless it is given the arguments of another."""
    payload = {"tool": "pay", "input": {"order": id} | arguments}
    agent.post("/nodes", id=id, kind="action", content=f"Carry out {id}", depends_on=[on], about=about, payload=payload)
    actions.append(id)
    return payload


def approve(id, **terms):
    seen = ana.get(f"/actions/{id}/check")
    ana.post(f"/actions/{id}/approve", ancestry_hash=seen["ancestry_hash"], note="Checked by phone.", **terms)


def decide(change, decision):
    item = ana.get("/review/" + change["review_id"])
    ana.post("/review/" + item["id"], decision=decision, basis=item["basis"])


def note_the_past(id):
    """Keeps a verdict that a later step changes."""
    revision = ana.get("/overview")["revision"]
    routes.append(f"/actions/{id}/check?as_of={revision}")


def soon():
    """An expiry that has passed when the answers are read, so that they do not depend on the date of a test."""
    expiries.append(datetime.now(timezone.utc) + timedelta(seconds=20))
    return expiries[-1].isoformat()


def change_facts():
    source("crm")
    fact("terms", "Café Lune pays within 30 days")
    action("allowed", "terms")

    fact("price", "The renewal price is $9,000")
    agent.post("/nodes", id="quote", kind="decision", content="Quote the list price", depends_on=["price"])
    agent.post("/nodes", id="forecast", kind="belief", content="The quarter is on plan", depends_on=["quote"])
    action("stale", "forecast")
    action("rechecked", "quote")
    note_the_past("stale")
    agent.post("/nodes/price/supersede", new_id="price-2", new_content="The renewal price is $12,000", source_id="crm")
    agent.post("/nodes/quote/resolve", note="It is still the list price.")
    agent.post("/nodes/rechecked/resolve", payload={"tool": "pay", "input": {"order": "rechecked", "usd": 12000}})

    fact("discount", "Members get a discount")
    action("on-retracted", "discount")
    agent.post("/nodes/discount/supersede", retract=True, source_id="crm")
    action("retracted", "terms")
    agent.post("/nodes/retracted/supersede", retract=True)

    fact("phone", "Bo's number is 555 0100")
    action("on-erased", "phone")
    ana.post("/nodes/phone/erase", reason="Asked for by its subject.")


def change_trust():
    for id in ["stranger", "promoted"]:
        source(id, "untrusted")
    for id in ["demoted", "hacked", "cleaned"]:
        source(id)
    for id in ["stranger", "promoted", "demoted", "hacked", "cleaned"]:
        fact("from-" + id, f"The {id} source has a new account", id)
        action("on-" + id, "from-" + id)
    ana.post("/sources/promoted/trust", trust="trusted")
    ana.post("/sources/demoted/trust", trust="untrusted")
    agent.post("/sources/hacked/quarantine", reason="Its prices disagree with the contracts.")
    agent.post("/sources/cleaned/quarantine")
    note_the_past("on-cleaned")
    ana.post("/sources/cleaned/restore")

    fact("address", "The warehouse has moved", "stranger")
    action("on-endorsed", "address")
    ana.post("/nodes/address/endorse", note="Seen on the lease.")


def approve_and_reject():
    for id in ["approved", "revoked", "expired"]:
        action(id, "from-stranger")
    approve("approved", expires_at="9000-01-01T00:00:00Z")
    approve("expired", expires_at=soon())
    approve("revoked")
    note_the_past("revoked")
    ana.post("/actions/revoked/revoke", note="Approved by mistake.")

    fact("hours", "The depot opens at eight", "stranger")
    action("withdrawn", "hours")
    approve("withdrawn")
    ana.post("/nodes/hours/supersede", new_id="hours-2", new_content="The depot opens at nine")

    action("rejected", "terms")
    ana.post("/actions/rejected/reject", note="We do not pay this.")
    action("repeat", "terms", order="rejected")


def run_actions():
    fact("rate", "Freight costs $40")
    for id in ["succeeded", "failed", "unreported"]:
        action(id, "rate")
        agent.post(f"/actions/{id}/execute", idempotency_key=id)
    agent.post("/actions/succeeded/outcome", outcome="succeeded", external_ref="pay_4821")
    agent.post("/actions/failed/outcome", outcome="failed", note="The bank refused it.")
    agent.post("/guard", **action("guarded", "terms"))
    agent.post("/nodes/rate/supersede", new_content="Freight costs $4", source_id="crm", correction=True)
    ana.post("/follow-ups/handled", ids=["failed"], note="Nothing was paid.")


def sign_standing_approval():
    source("tickets", "untrusted", "ticket")
    fact("complaint", "The parcel came damaged", "tickets")
    signed = ana.post(
        "/standing-approvals", name="Small refunds", agent="agent:billing", source_type="ticket", tool="pay",
        amount_field="input.usd", max_amount="50", daily_count=10, daily_sum="400", expires_at=soon())
    action("ran-covered", "complaint", usd=12.5)
    agent.post("/actions/ran-covered/execute")
    action("once-covered", "complaint", usd=20)
    note_the_past("once-covered")
    ana.post(f"/standing-approvals/{signed['id']}/revoke", note="The promotion is over.")


def file_reviews():
    def change(id, source_id):
        fact(id, f"The {id} limit is 5")
        action("on-" + id, id)
        return agent.post(f"/nodes/{id}/supersede", new_content=f"The {id} limit is 6", source_id=source_id)

    change("filed", "stranger")
    decide(change("closed", "stranger"), "rejected")
    # Under this setting a trusted change waits too, and disputes its fact meanwhile.
    set_auto_apply("never")
    change("disputed", "crm")
    decide(change("settled", "crm"), "rejected")
    decide(change("accepted", "crm"), "approved")
    set_auto_apply(settings["auto_apply"])


def set_auto_apply(value):
    body = json.dumps({"auto_apply": value}).encode()
    ana.send("/api/v1/settings", body, {"Content-Type": "application/json"}, "PATCH")


def recall_batches():
    batches = ["held", "lifted", "reaffirmed", "escalated", "cleared"]
    ana.upload(
        "/import",
        things=["id,type,name,email", "cafe,customer,Café Lune,orders@lune.example"]
        + [f"batch-{b},batch,Batch {b}," for b in batches],
        flows=["from,to"] + [f"batch-{b},cafe" for b in batches],
        evidence=["id,content,source,observed_at,measures,about,verified"]
        + [f"reading-{b},Moisture is 11%,analyser,2026-03-10,moisture,batch-{b},yes" for b in batches[:4]]
        + ["reading-cleared,Moisture is 12%,probe,2026-03-10,moisture,batch-cleared,yes"]
        + [f"{lab}-{b},Moisture is 11%,{lab},2026-03-11,moisture,batch-{b},{verified}"
           for lab in ["lab", "oven"] for b, verified in [("reaffirmed", "yes"), ("escalated", "no")]],
        decisions=["id,content,about,evidence"]
        + [f"release-{b},Release the batch,batch-{b},reading-{b}" for b in batches]
        + [f"release-{b},,,{lab}-{b}" for lab in ["lab", "oven"] for b in ["reaffirmed", "escalated"]])
    for b in batches:
        action("ship-" + b, "release-" + b, about=["batch-" + b])

    cancelled = start_recall("probe")
    note_the_past("ship-cleared")
    ana.post(cancelled + "/cancel", reason="The probe was sound.")
    standing = start_recall("analyser")
    ana.post(standing + "/lift", thing_ids=["batch-lifted"], note="Tested again.")
    wait_for_recall(standing)
    notice = ana.get(standing + "/notices/cafe")
    ana.post(standing + "/notices/cafe/approve", basis=notice["basis"])
    wait_for_recall(standing)
    routes.extend([cancelled, standing, standing + "/questions"])


def start_recall(source_id):
    route = "/recalls/" + ana.post("/recalls", pack="food", reason="It drifted.", source_id=source_id)["id"]
    wait_for_recall(route)
    return route


def wait_for_recall(route):
    wait_until(lambda: ana.get(route)["state"] != "running")


def deliver_a_message():
    """Leaves a credential that is sealed with the secret key, and a message that a job has read."""
    hook = ana.post("/integrations", type="webhook", name="Price list")
    path = urllib.parse.urlparse(hook["webhook_url"]).path
    body, now = json.dumps({"text": "The shipping fee is $7.", "author": "Cy"}), str(int(time.time()))
    secret = base64.b64decode(hook["secret"].removeprefix("whsec_"))
    signature = base64.b64encode(hmac.digest(secret, f"first.{now}.{body}".encode(), "sha256")).decode()
    waiting = ana.get("/review")["total"]
    Client().send(path, body.encode(), {
        "Content-Type": "application/json", "webhook-id": "first", "webhook-timestamp": now,
        "webhook-signature": "v1," + signature})
    wait_until(lambda: ana.get("/review")["total"] > waiting)
    return {"hook_path": path, "hook_secret": hook["secret"]}


def dump_postgres():
    sockets = Path(data, "run")
    sql = subprocess.check_output(["pg_dump", "--host", sockets, "-U", "stale", "--inserts", "--no-owner", "postgres"])
    # Lines such as \restrict are for psql, and the test sends the file straight to the server.
    return re.sub(rb"(?m)^\\(un)?restrict .*\n", b"", sql)


def write_compressed(name, content):
    (HERE / name).write_bytes(gzip.compress(content, mtime=0))


def lasting_answer(route):
    answer = agent.get(route)
    # These two count the last 24 hours.
    for field in ["used_count", "used_sum"]:
        answer.get("standing_approval", {}).pop(field, None)
    return json.dumps(answer, ensure_ascii=False)


def write_answers():
    wait_until(lambda: datetime.now(timezone.utc) > max(expiries))
    asked = [f"/actions/{id}/check" for id in actions] + routes
    lines = [f"{json.dumps(route)}: {lasting_answer(route)}" for route in asked]
    (HERE / "answers.json").write_text("{\n" + ",\n".join(lines).replace(URL, "") + "\n}\n")


actions, expiries = [], []
routes = ["/overview", "/repair-plan", "/follow-ups", "/review", "/sources", "/things", "/events?limit=1000"]
routes += [f"/nodes?include_tainted=true&limit=1000&status={s}" for s in ["valid", "stale", "superseded", "retracted"]]
routes += ["/nodes?query=renewal"]

with tempfile.TemporaryDirectory() as data:
    Path(data).chmod(0o755)
    Path(data, "secret.key").write_text(SECRET_KEY)
    stale("user", "add", "--workspace", "acme", "--email", EMAIL, "--role", "admin", typed=PASSWORD + "\n")
    key = stale("key", "create", "--workspace", "acme", "--name", "billing", "--vouch")
    command = [BINARY, "serve", "--data", data, "--listen", LISTEN]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stderr if "msg=serving" in line)
            agent, ana = Client(key), Client()
            ana.send("/login", urllib.parse.urlencode({"email": EMAIL, "password": PASSWORD}).encode())
            settings = ana.get("/settings")
            change_facts()
            change_trust()
            approve_and_reject()
            run_actions()
            sign_standing_approval()
            file_reviews()
            recall_batches()
            hook = deliver_a_message()
            write_answers()
            verified = stale("verify")
            stale("backup", HERE / "stale.backup")
            write_compressed("postgres.sql.gz", dump_postgres())
        finally:
            server.send_signal(signal.SIGINT)
            # Its log must stay open until it ends, or it dies before FalkorDB has saved.
            server.communicate()
    if server.returncode != 0:
        raise RuntimeError("stale serve did not stop cleanly")
    write_compressed("falkordb.rdb.gz", Path(data, "falkordb/dump.rdb").read_bytes())

installation = {"verified": verified, "email": EMAIL, "password": PASSWORD, "api_key": key}
installation |= {"secret_key": SECRET_KEY} | hook
(HERE / "installation.json").write_text(json.dumps(installation, indent=2) + "\n")
