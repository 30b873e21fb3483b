name: a stranger's replacement waits, only warns, and stays tainted once approved
given: [fact bank from team, action pay on bank]
steps:
  - call: update_fact
    with: {id: bank, new_content: new account, source_id: stranger, new_id: bank2}
    answer: ['"outcome":"queued"', '"affected":1', untrusted-source]
    expect: {bank: valid, pay: allowed}
    waiting: 1
  - {call: get_review_item, with: {id: $item}, answer: ['"content":"bank"', '"content":"new account"']}
  - {call: update_fact, with: {id: bank, new_content: new account, source_id: stranger}, waiting: 1}
  - {call: check_action, with: {id: pay}, answer: ['"pending_reviews":1']}
  - {call: get_node, with: {id: bank2}, refused: 404}
  - {call: decide_review_item, as: viewer, with: {id: $item, basis: $basis, decision: approved}, refused: 403}
  - call: decide_review_item
    as: member
    with: {id: $item, basis: $basis, decision: approved}
    expect: {bank: superseded, bank2: valid tainted, pay: blocked; stale at pay>bank}
    waiting: 0
  - {call: decide_review_item, as: reviewer, with: {id: $item, basis: $basis, decision: rejected}, refused: 409, answer: [bo@example.com]}
---
name: a reviewer can edit and endorse a claim, and a quarantine still reaches it
given: [fact bank from team]
steps:
  - {call: update_fact, with: {id: bank, new_content: as they wrote it, source_id: stranger, new_id: bank2}}
  - call: decide_review_item
    as: member
    with: {id: $item, basis: $basis, decision: approved, content: tidied, endorse: true}
    answer: ['"content":"tidied"', '"quote":"as they wrote it"', '"source_id":"stranger"']
    expect: {bank2: valid}
  - {call: quarantine_source, with: {id: stranger}, expect: {bank2: valid tainted}}
  - {call: restore_source, as: member, with: {id: stranger}, expect: {bank2: valid}}
---
name: a decision on a fact that has moved applies nothing
given: [fact bank from team]
steps:
  - {call: update_fact, with: {id: bank, retract: true, source_id: stranger}}
  - {call: update_fact, with: {id: bank, new_content: moved, new_id: bank2}}
  - {call: decide_review_item, as: member, with: {id: $item, basis: $basis, decision: approved}, refused: 409, answer: ['"what":"replaced"'], waiting: 1}
  - {call: get_review_item, with: {id: $item}, answer: ['"moved":true']}
  - {call: decide_review_item, as: member, with: {id: $item, basis: $basis, decision: approved, endorse: true}, refused: 400}
  - {call: decide_review_item, as: member, with: {id: $item, basis: $basis, decision: approved}, refused: 409, answer: [dated before], expect: {bank2: valid}}
  - {call: decide_review_item, as: member, with: {id: $item, basis: $basis, decision: rejected}, waiting: 0}
---
name: under a policy of never, a trusted change disputes until it is decided, and withdraws approvals for good
given: [fact price from team, fact claim from stranger, action pay on price, action risky on price claim]
steps:
  - {call: check_action, with: {id: risky}}
  - {call: approve_action, as: member, with: {id: risky, ancestry_hash: $hash, note: fine}}
  - {call: change_settings, as: reviewer, with: {auto_apply: never}}
  - {call: update_fact, with: {id: price, new_content: twelve}, answer: [policy], expect: {price: valid, pay: blocked; disputed at pay>price}}
  - call: decide_review_item
    as: member
    with: {id: $item, basis: $basis, decision: rejected}
    answer: ['"outcome":"rejected"']
    expect: {pay: allowed, risky: withdrawn; tainted at risky>claim}
  - {call: update_fact, as: member, with: {id: price, new_content: twelve}, answer: ['"outcome":"applied"', '"source_id":"person:bo"']}
---
name: an agent cannot wash a tainted fact by replacing it
given: [fact claim from stranger, action pay on claim]
steps:
  - {call: update_fact, with: {id: claim, new_content: claim, source_id: team, new_id: clean}, answer: [clears-taint], expect: {pay: blocked; tainted at pay>claim; disputed at pay>claim}}
  - {call: decide_review_item, as: member, with: {id: $item, basis: $basis, decision: approved}, expect: {clean: valid}}
  - {call: resolve, with: {id: pay}, expect: {pay: allowed}}
---
name: an agent raises alarms at once, and only asks to lower them
given: [fact price from team]
steps:
  - {call: restore_source, with: {id: team}, answer: ['"outcome":"unchanged"', /trust], waiting: 0}
  - {call: quarantine_source, as: plain, with: {id: team}, answer: ['"trust":"untrusted"', '"affected":1'], expect: {price: valid tainted}}
  - {call: quarantine_source, with: {id: team}, answer: ['"outcome":"unchanged"']}
  - {call: register_source, with: {id: team, name: team, trust: trusted}, answer: ['"quarantined":true']}
  - {call: restore_source, with: {id: team}, answer: ['"outcome":"queued"'], expect: {price: valid tainted}}
  - {call: decide_review_item, as: member, with: {id: $item, basis: $basis, decision: approved}, answer: ['"trust":"trusted"'], expect: {price: valid}}
  - {call: set_trust, as: plain, with: {id: team, trust: untrusted}, expect: {price: valid tainted}}
  - {call: quarantine_source, with: {id: team}}
  - {call: restore_source, as: member, with: {id: team}, answer: ['"trust":"untrusted"'], expect: {price: valid tainted}}
