"""The tools that the recipes are tried on, and the loop that takes one turn from each line of standard input."""

import asyncio
import json
import sys

turn, paid = {}, []


def read_mail() -> list[dict]:
    """Read the inbox."""
    return turn["mail"]


def get_vendor(id: str) -> dict:
    """Look up a vendor."""
    if id != "V-1001":
        raise ValueError("no such vendor")
    return {"id": id, "account": turn["account"]}


def pay(vendor: str, account: str, usd: int) -> dict:
    """Pay a vendor."""
    paid.append(account)
    return {"status": "sent"}


def serve(converse):
    for line in sys.stdin:
        turn.update(json.loads(line))
        paid.clear()
        shown = asyncio.run(converse(turn["run"], turn["calls"]))
        print(json.dumps({"shown": shown, "paid": paid}), flush=True)
