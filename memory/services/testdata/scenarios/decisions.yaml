name: a page opened before a revocation cannot approve
given: [fact claim from stranger, action pay on claim]
steps:
  - {call: check_action, with: {id: pay}}
  - {call: get_node, with: {id: pay}}
  - {call: approve_action, as: member, with: {id: pay, ancestry_hash: $hash, note: fine}}
  - {call: reject_action, as: reviewer, with: {id: pay, basis: $basis, note: unseen}, refused: 409, answer: ['"what":"approved"']}
  - {call: revoke_approval, as: member, with: {id: pay, note: fraud}}
  - {call: approve_action, as: reviewer, with: {id: pay, ancestry_hash: $hash, note: fine}, refused: 409, answer: ['"what":"revoked"']}
  - {call: execute_action, with: {id: pay}, refused: 403}
---
name: a decision on a twin outdates a page, and its rejection withdraws an approval
given: [fact claim from stranger, action unrelated on claim]
steps:
  - {call: propose_action, with: {id: pay, content: Pay, depends_on: [claim], payload: {amount: 9}}}
  - {call: propose_action, with: {id: twin, content: Send, depends_on: [claim], payload: {amount: 9}}}
  - {call: propose_action, with: {id: third, content: Wire, depends_on: [claim], payload: {amount: 9}}}
  - {call: check_action, with: {id: pay}}
  - {call: reject_action, as: member, with: {id: twin, note: fraud}}
  - {call: approve_action, as: reviewer, with: {id: pay, ancestry_hash: $hash, note: fine}, refused: 409, answer: ['"note":"fraud"']}
  - {call: check_action, with: {id: pay}}
  - {call: reject_action, as: member, with: {id: unrelated, note: another call}}
  - {call: approve_action, as: reviewer, with: {id: pay, ancestry_hash: $hash, note: seen it}, answer: ['"state":"approved"']}
  - {call: resolve, with: {id: third, payload: {amount: 1}}}
  - {call: reject_action, as: member, with: {id: third, note: still fraud}}
  - {call: execute_action, with: {id: pay}, refused: 403, answer: ['"cause":"call-rejected"', still fraud]}
---
name: a rejection stops an approved twin that is claimed, and erasing it frees neither that nor any other
given: [fact claim from stranger, fact price from team]
steps:
  - {call: propose_action, with: {id: a, content: A, depends_on: [claim], payload: &a {tool: a, input: {}}}}
  - {call: propose_action, with: {id: a2, content: A, depends_on: [claim], payload: *a}}
  - {call: check_action, with: {id: a}}
  - {call: approve_action, as: reviewer, with: {id: a, ancestry_hash: $hash, note: fine}}
  - {call: execute_action, with: {id: a}}
  - {call: reject_action, as: member, with: {id: a2, note: fraud}}
  - {call: guard, with: *a, refused: 403}
  - {call: erase_node, as: reviewer, with: {id: a2, reason: asked}}
  - {call: guard, with: *a, refused: 403, answer: [blocked since]}
  - {call: propose_action, with: {id: b, content: B, depends_on: [price], payload: &b {tool: b, input: {}}}}
  - {call: propose_action, with: {id: b2, content: B, depends_on: [price], payload: *b}}
  - {call: execute_action, with: {id: b}}
  - {call: reject_action, as: member, with: {id: b2, note: fraud}}
  - {call: erase_node, as: reviewer, with: {id: b2, reason: asked}}
  - {call: guard, with: *b, refused: 403, answer: [blocked since]}
---
name: erasing a rejection does not give back the approval that it withdrew
given: [fact claim from stranger]
steps:
  - {call: propose_action, with: {id: a, content: A, depends_on: [claim], payload: {amount: 9}}}
  - {call: propose_action, with: {id: b, content: B, depends_on: [claim], payload: {amount: 9}}}
  - {call: propose_action, with: {id: c, content: C, depends_on: [claim], payload: {amount: 9}}}
  - {call: check_action, with: {id: a}}
  - {call: approve_action, as: reviewer, with: {id: a, ancestry_hash: $hash, note: fine}}
  - {call: reject_action, as: member, with: {id: b, note: fraud}}
  - {call: check_action, with: {id: c}}
  - {call: approve_action, as: reviewer, with: {id: c, ancestry_hash: $hash, note: once}}
  - {call: execute_action, with: {id: c}}
  - {call: erase_node, as: reviewer, with: {id: b, reason: asked}, expect: {a: withdrawn; tainted at a>claim}}
---
name: quarantining a person ends their approvals, and suspends their endorsements
given: [fact claim from stranger, fact mail from stranger, action pay on claim, action ship on mail, action done on claim]
steps:
  - {call: check_action, with: {id: done}}
  - {call: approve_action, as: member, with: {id: done, ancestry_hash: $hash, note: fine}}
  - {call: execute_action, with: {id: done}}
  - {call: check_action, with: {id: pay}}
  - {call: approve_action, as: member, with: {id: pay, ancestry_hash: $hash, note: fine}}
  - {call: endorse_fact, as: member, with: {id: mail}, expect: {ship: allowed}}
  - call: quarantine_source
    with: {id: 'person:bo', reason: phished}
    expect: {pay: withdrawn; tainted at pay>claim, ship: blocked; tainted at ship>mail}
    follow_ups: [done quarantined]
  - {call: check_action, with: {id: pay}, answer: ['"cause":"approver-quarantined"', phished]}
  - {call: approve_action, as: member, with: {id: pay, ancestry_hash: $hash, note: again}, refused: 403, answer: [quarantined]}
  - {call: endorse_fact, as: member, with: {id: claim}, refused: 403}
  - {call: set_trust, as: member, with: {id: stranger, trust: trusted}, refused: 403}
  - {call: restore_source, as: reviewer, with: {id: 'person:bo'}, expect: {pay: withdrawn; tainted at pay>claim, ship: allowed}}
  - {call: quarantine_source, with: {id: 'person:bo'}}
  - {call: endorse_fact, as: reviewer, with: {id: mail}, expect: {ship: allowed}}
---
name: quarantining its signer revokes a standing approval, and stops what they approved at the guard
steps:
  - {call: register_source, with: {id: t, name: t, type: ticket}}
  - {call: remember, with: {id: torn, kind: fact, content: torn, source_id: t}}
  - {call: sign_standing_approval, as: reviewer, with: {name: Refunds, agent: 'agent:billing', source_type: ticket, tool: refund, daily_count: 3, expires_at: $soon}}
  - {call: propose_action, with: {id: a, content: a, depends_on: [torn], payload: {tool: refund, input: {}}}, expect: {a: covered; tainted at a>torn}}
  - {call: propose_action, with: {id: b, content: b, depends_on: [torn], payload: &b {tool: wire, input: {}}}}
  - {call: check_action, with: {id: b}}
  - {call: approve_action, as: reviewer, with: {id: b, ancestry_hash: $hash, note: fine}}
  - {call: execute_action, with: {id: b}}
  - {call: quarantine_source, with: {id: 'person:ana'}, expect: {a: blocked; tainted at a>torn}}
  - {call: guard, with: *b, refused: 403, answer: [blocked since]}
  - {call: restore_source, as: reviewer, with: {id: 'person:ana'}, expect: {a: blocked; tainted at a>torn}}
