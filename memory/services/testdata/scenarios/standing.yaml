name: a standing approval covers what waits and what comes, until a member revokes it
given: [fact policy from team]
steps:
  - {call: register_source, with: {id: t, name: t, type: ticket}}
  - {call: remember, with: {id: torn, kind: fact, content: torn, source_id: t}}
  - {call: propose_action, with: {id: a, content: a, depends_on: [torn, policy], payload: {tool: refund, usd: 20}}, expect: {a: blocked; tainted at a>torn}}
  - {call: sign_standing_approval, refused: 403, with: &terms {name: Refunds, agent: 'agent:billing', source_type: ticket, tool: refund, amount_field: usd, max_amount: 50, daily_count: 9, daily_sum: 200, expires_at: $soon}}
  - {call: sign_standing_approval, as: member, with: *terms, refused: 403}
  - {call: sign_standing_approval, as: reviewer, with: *terms, expect: {a: covered; tainted at a>torn}}
  - {call: sign_standing_approval, as: reviewer, with: *terms, refused: 409}
  - {call: check_action, with: {id: a}, answer: ['"allowed":true', '"name":"Refunds"', '"applies":true', '"amount":"20"']}
  - {call: propose_action, with: {id: b, content: b, depends_on: [torn], payload: {tool: refund, usd: 30}}, answer: ['"state":"covered"']}
  - {call: propose_action, as: other, with: {id: c, content: c, depends_on: [torn], payload: {tool: refund, usd: 31}}, expect: {c: blocked; tainted at c>torn}}
  - {call: execute_action, as: other, with: {id: a}, refused: 403}
  - {call: execute_action, with: {id: a}}
  - {call: revoke_standing_approval, with: {id: $standing}, refused: 403}
  - {call: revoke_standing_approval, as: viewer, with: {id: $standing}, refused: 403}
  - {call: revoke_standing_approval, as: member, with: {id: $standing}, expect: {b: blocked; tainted at b>torn}}
  - {call: revoke_standing_approval, as: member, with: {id: $standing}, refused: 409}
  - {call: execute_action, with: {id: b}, refused: 403, answer: ['"cause":"revoked"']}
  - {call: check_action, with: {id: a}, answer: ['"state":"executed"', '"name":"Refunds"', '"applies":true']}
---
name: it waives the ordinary taint of one type of source, and nothing else
given: [fact policy from team, fact rumour from stranger]
steps:
  - {call: register_source, with: {id: t, name: t, type: ticket}}
  - {call: register_source, with: {id: mail, name: mail, type: email}}
  - {call: remember, with: {id: torn, kind: fact, content: torn, source_id: t}}
  - {call: remember, with: {id: mailed, kind: fact, content: mailed, source_id: mail}}
  - {call: remember, as: other, with: {id: due, kind: belief, content: due, depends_on: [torn]}}
  - {call: sign_standing_approval, as: reviewer, with: {name: R, agent: 'agent:billing', source_type: ticket, tool: refund, daily_count: 9, expires_at: $soon}}
  - {call: propose_action, with: {id: two, content: two, depends_on: [torn, mailed], payload: {tool: refund, n: 1}}, answer: ['"state":"blocked"', '"cause":"other-taint"']}
  - {call: endorse_fact, as: member, with: {id: mailed}, expect: {two: covered; tainted at two>torn}}
  - {call: propose_action, with: {id: untyped, content: untyped, depends_on: [rumour], payload: {tool: refund, n: 2}}, answer: ['"cause":"other-taint"']}
  - {call: propose_action, with: {id: a, content: a, depends_on: [due, policy], payload: {tool: refund, n: 3}}, expect: {a: covered; tainted at a>due>torn}}
  - {call: quarantine_source, with: {id: t}, expect: {a: blocked; tainted at a>due>torn}}
  - {call: restore_source, as: member, with: {id: t}, expect: {a: covered; tainted at a>due>torn}}
  - {call: quarantine_source, with: {id: 'agent:other'}, expect: {a: blocked; tainted at a>due; tainted at a>due>torn}}
  - {call: restore_source, as: member, with: {id: 'agent:other'}, expect: {a: covered; tainted at a>due>torn}}
  - {call: update_fact, with: {id: policy, new_content: no refunds}, expect: {a: blocked; stale at a>policy; tainted at a>due>torn}}
  - {call: check_action, with: {id: a}, answer: ['"cause":"other-blockers"']}
  - {call: resolve, as: member, with: {id: a}, expect: {a: covered; tainted at a>due>torn}}
  - {call: quarantine_source, with: {id: 'agent:billing'}}
  - {call: execute_action, with: {id: a}, refused: 403}
  - {call: restore_source, as: member, with: {id: 'agent:billing'}}
  - {call: set_trust, as: member, with: {id: t, trust: trusted}, expect: {a: allowed}}
  - {call: set_trust, as: member, with: {id: t, trust: untrusted}, expect: {a: blocked; tainted at a>due>torn}}
---
name: equal refunds are no repeats, unless a person stopped one or a cap did
given: [fact policy from team]
steps:
  - {call: register_source, with: {id: t, name: t, type: ticket}}
  - {call: remember, with: {id: torn, kind: fact, content: torn, source_id: t}}
  - {call: sign_standing_approval, as: reviewer, with: {name: R, agent: 'agent:billing', source_type: ticket, condition: payload.usd <= 50, daily_count: 2, expires_at: $soon}}
  - {call: propose_action, with: {id: a, content: a, depends_on: [torn], payload: {usd: 5}}}
  - {call: propose_action, with: {id: b, content: b, depends_on: [torn], payload: {usd: 5}}, expect: {b: covered; tainted at b>torn}}
  - {call: reject_action, as: member, with: {id: a, note: fraud}, expect: {b: blocked; repeat at b>a; tainted at b>torn}}
  - {call: propose_action, with: {id: big, content: big, depends_on: [torn], payload: {usd: 5000}}}
  - {call: resolve, with: {id: big, payload: {usd: 6}}, expect: {big: covered; tainted at big>torn}}
  - {call: propose_action, with: {id: washed, content: washed, depends_on: [policy], payload: {usd: 5000}}, expect: {washed: blocked; repeat at washed>big}}
  - {call: resolve, with: {id: big, payload: {usd: 6000}}, expect: {big: blocked; tainted at big>torn}}
  - {call: propose_action, with: {id: c, content: c, depends_on: [torn], payload: {usd: 7}}}
  - {call: propose_action, with: {id: d, content: d, depends_on: [torn], payload: {usd: 7}}}
  - {call: execute_action, with: {id: d}}
  - {call: execute_action, with: {id: c}}
  - {call: propose_action, with: {id: over, content: over, depends_on: [torn], payload: {usd: 8}}, answer: ['"cause":"cap-reached"']}
  - {call: propose_action, with: {id: around, content: around, depends_on: [policy], payload: {usd: 8}}, expect: {around: blocked; repeat at around>over}}
---
name: a person's approval passes a cap without using it, and a revoked one is not made good
steps:
  - {call: register_source, with: {id: t, name: t, type: ticket}}
  - {call: remember, with: {id: torn, kind: fact, content: torn, source_id: t}}
  - {call: propose_action, with: {id: a, content: a, depends_on: [torn], payload: {n: 1}}}
  - {call: check_action, with: {id: a}}
  - {call: approve_action, as: member, with: {id: a, ancestry_hash: $hash, note: fine}}
  - {call: propose_action, with: {id: b, content: b, depends_on: [torn], payload: {n: 2}}}
  - {call: check_action, with: {id: b}}
  - {call: approve_action, as: member, with: {id: b, ancestry_hash: $hash, note: fine}}
  - {call: sign_standing_approval, as: reviewer, with: {name: R, agent: 'agent:billing', source_type: ticket, condition: 'true', daily_count: 1, expires_at: $soon}}
  - {call: execute_action, with: {id: a}}
  - {call: revoke_approval, as: member, with: {id: b, note: no}, expect: {b: withdrawn; tainted at b>torn}}
  - {call: propose_action, with: {id: again, content: again, depends_on: [torn], payload: {n: 2}}, expect: {again: blocked; repeat at again>b; tainted at again>torn}}
  - {call: propose_action, with: {id: c, content: c, depends_on: [torn], payload: {n: 3}}, expect: {c: covered; tainted at c>torn}}
  - {wait: 61m, expect: {c: blocked; tainted at c>torn}}
