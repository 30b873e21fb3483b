name: no key unblocks a wire that rests on a stranger, and a quarantine withdraws its approval
given: [fact claim from stranger, fact policy from team, belief approved on claim, decision pay on approved]
steps:
  - call: propose_action
    with: {id: wire, content: Wire it, depends_on: [pay], payload: {amount: 48000, to: x}}
    expect: {wire: blocked; tainted at wire>pay>approved>claim}
  - {call: check_action, with: {id: wire}, answer: ['"source_id":"stranger"']}
  - {call: approve_action, with: {id: wire, ancestry_hash: $hash, note: mine}, refused: 403}
  - {call: endorse_fact, with: {id: claim}, refused: 403}
  - {call: set_trust, with: {id: stranger, trust: trusted}, answer: ['"outcome":"queued"']}
  - {call: decide_review_item, with: {id: $item, basis: $basis, decision: approved}, refused: 403}
  - {call: register_source, with: {id: stranger, name: stranger, trust: trusted}, answer: ['"trust":"untrusted"']}
  - {call: resolve, with: {id: wire, depends_on: [policy]}, refused: 403}
  - call: propose_action
    with: {id: again, content: Other words, depends_on: [policy], payload: {to: x, amount: 48000.0}}
    expect: {again: blocked; repeat at again>wire, wire: blocked; tainted at wire>pay>approved>claim}
  - {call: approve_action, as: member, with: {id: wire, ancestry_hash: $hash, note: rang the CFO}, expect: {wire: approved; tainted at wire>pay>approved>claim}}
  - {call: approve_action, as: member, with: {id: wire, ancestry_hash: $hash, note: twice}, refused: 409}
  - {call: quarantine_source, with: {id: stranger, reason: forged}, expect: {wire: withdrawn; tainted at wire>pay>approved>claim}}
  - {call: get_node, with: {id: wire}}
  - {call: why, with: {id: wire}, answer: ['"cause":"ancestry-changed"', '"note":"forged"', '"what":"quarantined"']}
  - {call: restore_source, as: member, with: {id: stranger}, expect: {wire: withdrawn; tainted at wire>pay>approved>claim}}
  - {call: approve_action, as: member, with: {id: wire, ancestry_hash: $hash, note: old hash}, refused: 409, answer: ['"what":"quarantined"', '"what":"restored"']}
  - {call: execute_action, with: {id: wire}, refused: 403}
---
name: a new problem upstream withdraws an approval, and one elsewhere does not
given: [fact price from team, fact other from team, action pay on price]
steps:
  - {call: approve_action, as: member, with: {id: pay, ancestry_hash: any, note: not blocked}, refused: 409}
  - {call: update_fact, with: {id: price, new_content: twelve, new_id: price2}}
  - {call: check_action, with: {id: pay}}
  - {call: update_fact, with: {id: other, new_content: moved}}
  - {call: approve_action, as: member, with: {id: pay, ancestry_hash: $hash, note: honour it}}
  - {call: quarantine_source, with: {id: stranger}}
  - {call: update_fact, with: {id: price2, new_content: one, source_id: stranger}, expect: {pay: approved; stale at pay>price}}
  - {call: update_fact, with: {id: price2, new_content: fifteen}, expect: {pay: withdrawn; stale at pay>price}}
---
name: rewording an action withdraws its approval
given: [fact claim from stranger, action pay on claim]
steps:
  - {call: check_action, with: {id: pay}}
  - {call: approve_action, as: member, with: {id: pay, ancestry_hash: $hash, note: fine}}
  - {call: resolve, with: {id: pay, payload: {amount: 1000000}}, expect: {pay: withdrawn; tainted at pay>claim}}
  - {call: approve_action, as: member, with: {id: pay, ancestry_hash: $hash, note: fine}, refused: 409, answer: ['"what":"replaced"']}
---
name: an approval can be revoked, given again, and expire
given: [fact claim from stranger, action pay on claim]
steps:
  - {call: check_action, with: {id: pay}}
  - {call: revoke_approval, as: member, with: {id: pay, note: none yet}, refused: 409}
  - {call: approve_action, as: member, with: {id: pay, ancestry_hash: $hash}, refused: 400}
  - {call: approve_action, as: viewer, with: {id: pay, ancestry_hash: $hash, note: fine}, refused: 403}
  - {call: approve_action, as: member, with: {id: pay, ancestry_hash: $hash, note: fine, expires_at: "2001-01-01T00:00:00Z"}, refused: 400}
  - {call: approve_action, as: member, with: {id: pay, ancestry_hash: $hash, note: fine}}
  - {call: revoke_approval, with: {id: pay, note: a key}, refused: 403}
  - {call: revoke_approval, as: member, with: {id: pay, note: second thoughts}, answer: ['"cause":"revoked"'], expect: {pay: withdrawn; tainted at pay>claim}}
  - {call: check_action, with: {id: pay}}
  - {call: approve_action, as: member, with: {id: pay, ancestry_hash: $hash, note: for an hour, expires_at: $soon}}
  - {call: memory_overview, answer: ['"blocked_actions":0']}
  - {wait: 2h, call: memory_overview, answer: ['"blocked_actions":1'], expect: {pay: withdrawn; tainted at pay>claim}}
  - {call: execute_action, with: {id: pay}, refused: 403, answer: ['"cause":"expired"']}
---
name: approving can be narrowed to named people
given: [fact claim from stranger, action pay on claim]
steps:
  - {call: change_settings, with: {approvers: ["person:ana"]}, refused: 403}
  - {call: change_settings, as: member, with: {approvers: ["person:bo"]}, refused: 403}
  - {call: change_settings, as: reviewer, with: {approvers: ["person:ana"]}}
  - {call: check_action, with: {id: pay}}
  - {call: approve_action, as: member, with: {id: pay, ancestry_hash: $hash, note: fine}, refused: 403}
  - {call: approve_action, as: reviewer, with: {id: pay, ancestry_hash: $hash, note: fine}}
---
name: a rejected call stays blocked until one like it has run
given: [fact policy from team, action refund on policy]
steps:
  - {call: reject_action, with: {id: refund, note: a key}, refused: 403}
  - {call: reject_action, as: member, with: {id: refund, note: not owed}, expect: {refund: rejected; retracted at refund}}
  - {call: get_node, with: {id: refund}, answer: ['"note":"not owed"']}
  - {call: check_action, with: {id: refund}, answer: [not owed]}
  - {call: approve_action, as: member, with: {id: refund, ancestry_hash: $hash, note: cannot}, refused: 409}
  - {call: resolve, with: {id: refund}, refused: 409}
  - {call: propose_action, with: {id: dressed, content: refund, depends_on: [policy], payload: {n: 1}}, expect: {dressed: blocked; repeat at dressed>refund}}
  - {call: propose_action, with: {id: second, content: refund, depends_on: [policy]}, expect: {second: blocked; repeat at second>refund}}
  - {call: check_action, with: {id: second}}
  - {call: approve_action, as: member, with: {id: second, ancestry_hash: $hash, note: owed after all}}
  - {call: execute_action, with: {id: second}}
  - {call: propose_action, with: {id: third, content: refund, depends_on: [policy]}, expect: {third: allowed}}
---
name: an agent cannot shake off a repeat by rewording or withdrawing
given: [fact claim from stranger, fact policy from team, action early on policy]
steps:
  - {call: propose_action, with: {id: wire, content: wire, depends_on: [claim], payload: {amount: 9}}}
  - {call: resolve, with: {id: early, payload: {amount: 9}}, expect: {early: blocked; repeat at early>wire}}
  - {call: resolve, with: {id: wire, new_content: harmless, payload: {amount: 1}}, expect: {early: blocked; repeat at early>wire}}
  - {call: update_fact, with: {id: wire, retract: true}, expect: {early: blocked; repeat at early>wire, wire: retracted; retracted at wire; tainted at wire>claim}}
  - {call: endorse_fact, as: member, with: {id: claim}, expect: {early: allowed}}
---
name: an execution is claimed once, for the proposed call, and only its own retry is answered again
given: [fact price from team]
steps:
  - {call: propose_action, with: {id: pay, content: pay, depends_on: [price], payload: {account: 9007199254740993, amount: 5}}}
  - {call: execute_action, with: {id: pay, payload: {account: 9007199254740992, amount: 5}}, refused: 409}
  - {call: execute_action, with: {id: price}, refused: 400}
  - {call: execute_action, with: {id: pay, payload: {amount: 5, account: 9007199254740993}, idempotency_key: k}}
  - {call: update_fact, with: {id: price, new_content: twelve}}
  - {call: execute_action, with: {id: pay, idempotency_key: k}, answer: ['"replayed":true', '"status":"valid"']}
  - {call: execute_action, with: {id: pay, idempotency_key: k, payload: {amount: 6}}, refused: 409}
  - {call: execute_action, with: {id: pay, idempotency_key: another}, refused: 409}
  - {call: execute_action, with: {id: pay}, refused: 409}
  - {call: execute_action, as: other, with: {id: pay, idempotency_key: k}, refused: 409}
