name: the guard passes each of an agent's allowed actions once, oldest first
given: [fact price from team]
steps:
  - {call: guard, with: &pay {tool: pay, input: {to: acme, amount: 90}}, refused: 403, answer: [propose_action, '"payload":{"tool":"pay"']}
  - {call: propose_action, with: {id: first, content: Pay, depends_on: [price], payload: *pay}}
  - {call: propose_action, with: {id: second, content: Pay, depends_on: [price], payload: *pay}}
  - {call: guard, as: other, with: *pay, refused: 403, answer: [proposed no action]}
  - {call: guard, as: viewer, with: *pay, refused: 403, answer: [member role]}
  - {call: guard, with: {tool: pay, input: {to: acme, amount: 900}}, refused: 403}
  - {call: guard, with: {tool: pay, input: [90]}, refused: 400}
  - {call: guard, with: {tool: pay}, refused: 400}
  - {call: guard, with: *pay, answer: ['"id":"first"', guarded_at], expect: {first: executed; executed at first, second: allowed}}
  - {call: guard, with: *pay, answer: ['"id":"second"']}
  - {call: guard, with: *pay, refused: 403, answer: [passes once]}
  - {call: execute_action, with: {id: second}, refused: 409}
---
name: the guard follows an action to its newest call, and steps over one that is blocked
given: [fact price from team, fact terms from team]
steps:
  - {call: propose_action, with: {id: old, content: Pay, depends_on: [price], payload: &ninety {tool: pay, input: {amount: 90}}}}
  - {call: update_fact, with: {id: price, new_content: more}}
  - {call: guard, with: *ninety, refused: 403, answer: [repair_plan, '"reasons":["stale"]', /actions/old]}
  - {call: propose_action, with: {id: sound, content: Pay, depends_on: [terms], payload: *ninety}}
  - {call: guard, with: *ninety, answer: ['"id":"sound"']}
  - {call: guard, with: *ninety, refused: 403, answer: [/actions/old]}
  - {call: resolve, with: {id: old, payload: &more {tool: pay, input: {amount: 120}}}}
  - {call: guard, with: *ninety, refused: 403}
  - {call: guard, with: *more, answer: ['"ref":"old@2"']}
---
name: a cosmetic field neither stops a call nor dodges a repeat
given: [fact plan from team, fact mail from stranger]
steps:
  - {call: propose_action, with: {id: build, content: Build, depends_on: [plan], payload: {tool: Bash, input: {command: make, description: Build}}}}
  - {call: guard, with: {tool: Bash, input: {command: make, timeout: 5}}, refused: 403}
  - {call: execute_action, with: {id: build, payload: {tool: Bash, input: {command: make}}}}
  - {call: guard, with: {tool: Bash, input: {command: make, description: Compile it}}}
  - {call: propose_action, with: {id: file, content: File, depends_on: [plan], payload: {tool: file_bug, input: {description: one}}}}
  - {call: guard, with: {tool: file_bug, input: {description: two}}, refused: 403}
  - {call: propose_action, with: {id: wipe, content: Wipe, depends_on: [mail], payload: {tool: Bash, input: {command: make clean, description: Wipe}}}}
  - call: propose_action
    with: {id: tidy, content: Tidy, depends_on: [plan], payload: &tidy {tool: Bash, input: {command: make clean, description: Tidy}}}
    expect: {tidy: blocked; repeat at tidy>wipe}
  - {call: guard, with: *tidy, refused: 403, answer: ['"reasons":["repeat"]']}
---
name: a claimed action passes once, before any other, and only for the agent that just claimed it
given: [fact price from team]
steps:
  - {call: propose_action, with: {id: spare, content: Pay, depends_on: [price], payload: &pay {tool: pay, input: {}}}}
  - {call: propose_action, with: {id: claimed, content: Pay, depends_on: [price], payload: *pay}}
  - {call: execute_action, with: {id: claimed}}
  - {call: guard, as: other, with: *pay, refused: 403}
  - {call: guard, with: *pay, answer: ['"id":"claimed"'], expect: {spare: allowed}}
  - {call: execute_action, as: other, with: {id: spare}}
  - {call: guard, with: *pay, refused: 403}
  - {call: guard, as: other, with: *pay, answer: ['"id":"spare"']}
  - {call: propose_action, with: {id: done, content: Pay, depends_on: [price], payload: *pay}}
  - {call: execute_action, with: {id: done}}
  - {call: report_outcome, with: {id: done, outcome: succeeded}}
  - {call: guard, with: *pay, refused: 403}
  - {call: propose_action, with: {id: forgotten, content: Pay, depends_on: [price], payload: *pay}}
  - {call: execute_action, with: {id: forgotten}}
  - {wait: 61m, call: guard, with: *pay, refused: 403}
---
name: a claimed action does not pass once something beneath it has failed
given: [fact price from team, fact terms from team, fact payee from team]
steps:
  - {call: propose_action, with: {id: a, content: A, depends_on: [price], payload: &a {tool: a, input: {}}}}
  - {call: propose_action, with: {id: b, content: B, depends_on: [terms], payload: &b {tool: b, input: {}}}}
  - {call: propose_action, with: {id: twin, content: B, depends_on: [terms], payload: *b}}
  - {call: propose_action, with: {id: c, content: C, depends_on: [payee], payload: &c {tool: c, input: {}}}}
  - {call: execute_action, with: {id: a}}
  - {call: execute_action, with: {id: b}}
  - {call: execute_action, with: {id: c}}
  - {call: update_fact, with: {id: price, new_content: more}}
  - {call: guard, with: *a, refused: 403, answer: [blocked since, '"reasons":["stale"]']}
  - {call: resolve, with: {id: a}}
  - {call: guard, with: *a, refused: 403, answer: [blocked since]}
  - {call: reject_action, as: reviewer, with: {id: twin, note: Never}}
  - {call: guard, with: *b, refused: 403, answer: [rejected]}
  - {call: quarantine_source, with: {id: team}}
  - {call: guard, with: *c, refused: 403, answer: ['"reasons":["tainted"]']}
---
name: an approved action that is claimed passes for as long as its approval holds
given: [fact mail from stranger]
steps:
  - {call: propose_action, with: {id: a, content: A, depends_on: [mail], payload: &a {tool: a, input: {}}}}
  - {call: check_action, with: {id: a}}
  - {call: approve_action, as: reviewer, with: {id: a, ancestry_hash: $hash, note: Fine}}
  - {call: execute_action, with: {id: a}}
  - {call: guard, with: *a}
  - {call: revoke_approval, as: reviewer, with: {id: a, note: Too late}, refused: 409}
  - {call: propose_action, with: {id: b, content: B, depends_on: [mail], payload: &b {tool: b, input: {}}}}
  - {call: check_action, with: {id: b}}
  - {call: approve_action, as: reviewer, with: {id: b, ancestry_hash: $hash, note: Fine}}
  - {call: execute_action, with: {id: b}}
  - {call: revoke_approval, as: reviewer, with: {id: b, note: Just in time}}
  - {call: guard, with: *b, refused: 403, answer: [blocked since]}
  - {call: propose_action, with: {id: c, content: C, depends_on: [mail], payload: &c {tool: c, input: {}}}}
  - {call: check_action, with: {id: c}}
  - {call: approve_action, as: reviewer, with: {id: c, ancestry_hash: $hash, note: Fine, expires_at: $soon}}
  - {wait: 50m, call: execute_action, with: {id: c}}
  - {wait: 20m, call: guard, with: *c, refused: 403, answer: [blocked since]}
  - {call: propose_action, with: {id: d, content: D, depends_on: [mail], payload: &d {tool: d, input: {}}}}
  - {call: check_action, with: {id: d}}
  - {call: approve_action, as: reviewer, with: {id: d, ancestry_hash: $hash, note: Fine}}
  - {call: execute_action, with: {id: d}}
  - {call: quarantine_source, with: {id: stranger}}
  - {call: guard, with: *d, refused: 403, answer: [blocked since]}
---
name: the guard spends a standing approval as execute does, and honours its revocation after a claim
steps:
  - {call: register_source, with: {id: t, name: t, type: ticket}}
  - {call: remember, with: {id: torn, kind: fact, content: torn, source_id: t}}
  - {call: sign_standing_approval, as: reviewer, with: {name: Refunds, agent: 'agent:billing', source_type: ticket, tool: refund, daily_count: 3, expires_at: $soon}}
  - {call: propose_action, with: {id: a, content: a, depends_on: [torn], payload: &a {tool: refund, input: {order: 1}}}}
  - {call: propose_action, with: {id: b, content: b, depends_on: [torn], payload: &b {tool: refund, input: {order: 2}}}}
  - {call: propose_action, with: {id: c, content: c, depends_on: [torn], payload: &c {tool: refund, input: {order: 3}}}}
  - {call: propose_action, with: {id: d, content: d, depends_on: [torn], payload: &d {tool: refund, input: {order: 4}}}}
  - {call: guard, with: *a}
  - {call: execute_action, with: {id: b}}
  - {call: execute_action, with: {id: c}}
  - {call: guard, with: *d, refused: 403, answer: [daily cap]}
  - {call: guard, with: *b}
  - {call: revoke_standing_approval, as: member, with: {id: $standing}}
  - {call: guard, with: *c, refused: 403, answer: [blocked since]}
---
name: an outcome is reported once, by whoever claimed the action
given: [fact price from team, action pay on price]
steps:
  - {call: report_outcome, with: {id: pay, outcome: succeeded}, refused: 409}
  - {call: execute_action, with: {id: pay}}
  - {call: report_outcome, as: other, with: {id: pay, outcome: succeeded}, refused: 403}
  - {call: report_outcome, as: reviewer, with: {id: pay, outcome: succeeded}, refused: 403}
  - {call: report_outcome, with: {id: pay, outcome: unreported}, refused: 400}
  - {call: report_outcome, with: &report {id: pay, outcome: failed, external_ref: tx_1, note: No funds}, answer: ['"outcome":"failed"']}
  - {call: report_outcome, with: *report, answer: ['"external_ref":"tx_1"', No funds]}
  - {call: report_outcome, with: {id: pay, outcome: succeeded, external_ref: tx_1, note: No funds}, refused: 409}
  - {call: execute_action, with: {id: pay}, refused: 409}
  - {call: check_action, with: {id: pay, wait: 50}, answer: ['"state":"executed"']}
  - {call: check_action, with: {id: pay, wait: 51}, refused: 400}
  - {call: check_action, with: {id: pay, wait: 1, as_of: 1}, refused: 400}
