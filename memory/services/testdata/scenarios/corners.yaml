name: overlapping standing approvals are spent oldest first, and their caps add up
steps:
  - {call: register_source, with: {id: t, name: t, type: ticket}}
  - {call: remember, with: {id: torn, kind: fact, content: torn, source_id: t}}
  - {call: sign_standing_approval, as: reviewer, with: {name: Older, agent: 'agent:billing', source_type: ticket, condition: 'true', daily_count: 1, expires_at: $soon}}
  - {call: sign_standing_approval, as: reviewer, with: {name: Newer, agent: 'agent:billing', source_type: ticket, condition: payload.n > 0, daily_count: 1, expires_at: $soon}}
  - {call: propose_action, with: {id: a, content: a, depends_on: [torn], payload: {n: 1}}, answer: ['"name":"Older"']}
  - {call: execute_action, with: {id: a}}
  - {call: propose_action, with: {id: b, content: b, depends_on: [torn], payload: {n: 2}}, answer: ['"name":"Newer"']}
  - {call: execute_action, with: {id: b}}
  - {call: propose_action, with: {id: c, content: c, depends_on: [torn], payload: {n: 3}}, answer: ['"cause":"cap-reached"'], expect: {c: blocked; tainted at c>torn}}
---
name: the same terms signed again start their caps from zero
steps:
  - {call: register_source, with: {id: t, name: t, type: ticket}}
  - {call: remember, with: {id: torn, kind: fact, content: torn, source_id: t}}
  - {call: sign_standing_approval, as: reviewer, with: &terms {name: R, agent: 'agent:billing', source_type: ticket, condition: 'true', daily_count: 1, expires_at: $soon}}
  - {call: propose_action, with: {id: a, content: a, depends_on: [torn], payload: {n: 1}}}
  - {call: execute_action, with: {id: a}}
  - {call: propose_action, with: {id: b, content: b, depends_on: [torn], payload: {n: 2}}, expect: {b: blocked; tainted at b>torn}}
  - {call: revoke_standing_approval, as: member, with: {id: $standing}}
  - {call: sign_standing_approval, as: reviewer, with: *terms, expect: {b: covered; tainted at b>torn}}
---
name: a value that the new fact gives as the former one cannot stay in a payload
steps:
  - {call: remember, with: {id: price, kind: fact, content: 'The price is 9000 USD', source_id: team}}
  - {call: propose_action, with: {id: pay, content: pay, depends_on: [price], payload: {usd: 9000}}}
  - {call: update_fact, with: {id: price, new_content: 'The price rose from 9000 USD to 12000 USD', source_id: team}}
  - {call: resolve, with: {id: pay}, refused: 409, expect: {pay: blocked; stale at pay>price}}
  - {call: resolve, with: {id: pay, payload: {usd: 12000}}, expect: {pay: allowed}}
---
name: a failed action stays claimed, and a new one tries the call again
given: [fact price from team]
steps:
  - {call: propose_action, with: {id: pay, content: pay, depends_on: [price], payload: {usd: 5}}}
  - {call: execute_action, with: {id: pay}}
  - {call: report_outcome, with: {id: pay, outcome: failed}, expect: {pay: executed; executed at pay}}
  - {call: propose_action, with: {id: again, content: pay, depends_on: [price], payload: {usd: 5}}, expect: {again: allowed}}
