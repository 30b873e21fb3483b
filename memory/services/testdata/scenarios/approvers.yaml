name: only an approver clears a taint beneath an action, by any route
given: [fact claim from stranger, fact policy from team, belief owed on claim policy, action pay on owed]
steps:
  - {call: change_settings, as: reviewer, with: {approvers: ["person:ana"]}}
  - {call: endorse_fact, as: member, with: {id: claim}, refused: 403, answer: [the action pay, ask one of them]}
  - {call: set_trust, as: member, with: {id: stranger, trust: trusted}, refused: 403}
  - {call: resolve, as: member, with: {id: owed, depends_on: [policy]}, refused: 403}
  - {call: resolve, as: member, with: {id: pay, depends_on: [policy]}, refused: 403}
  - {call: update_fact, as: member, with: {id: claim, new_content: in my own words}, refused: 403}
  - {call: set_trust, with: {id: stranger, trust: trusted}}
  - {call: decide_review_item, as: member, with: {id: $item, basis: $basis, decision: approved}, refused: 403}
  - {call: decide_review_item, as: member, with: {id: $item, basis: $basis, decision: rejected}}
  - {call: update_fact, with: {id: claim, new_content: more, source_id: stranger, new_id: claim2}}
  - {call: decide_review_item, as: member, with: {id: $item, basis: $basis, decision: approved, endorse: true}, refused: 403}
  - {call: decide_review_item, as: member, with: {id: $item, basis: $basis, decision: approved}}
  # The action does not rest on the new fact yet, but its agent's rechecks would take it there.
  - {call: endorse_fact, as: member, with: {id: claim2}, refused: 403}
  - {call: resolve, as: member, with: {id: owed}}
  - {call: resolve, as: member, with: {id: pay}}
  - {call: endorse_fact, as: reviewer, with: {id: claim2}, expect: {pay: allowed}}
---
name: only an approver ends a quarantine, a retraction, a dispute or a rejection beneath an action
given: [fact price from team, fact terms from team, action pay on price terms]
steps:
  - {call: change_settings, as: reviewer, with: {approvers: ["person:ana"], auto_apply: never}}
  - {call: quarantine_source, as: member, with: {id: 'agent:billing'}}
  - {call: restore_source, as: member, with: {id: 'agent:billing'}, refused: 403}
  - {call: resolve, as: member, with: {id: pay, new_content: mine now}, refused: 403}
  - {call: restore_source, as: reviewer, with: {id: 'agent:billing'}}
  - {call: update_fact, with: {id: terms, retract: true, source_id: team}, expect: {pay: blocked; disputed at pay>terms}}
  - {call: decide_review_item, as: member, with: {id: $item, basis: $basis, decision: rejected}, refused: 403}
  - {call: decide_review_item, as: member, with: {id: $item, basis: $basis, decision: approved}}
  - {call: resolve, as: member, with: {id: pay, depends_on: [price]}, refused: 403}
  - {call: update_fact, as: member, with: {id: terms, new_content: back}, refused: 403}
  - {call: resolve, as: reviewer, with: {id: pay, depends_on: [price]}, expect: {pay: allowed}}
  - {call: reject_action, as: member, with: {id: pay, note: not owed}}
  - {call: resolve, as: member, with: {id: pay}, refused: 403}
---
name: a member clears what blocks no action, but not what makes one a repeat
given: [fact idle from stranger, fact claim from stranger, fact policy from team, action wire on claim]
steps:
  - {call: change_settings, as: reviewer, with: {approvers: ["person:ana"]}}
  - {call: endorse_fact, as: member, with: {id: idle}, expect: {idle: valid}}
  - {call: update_fact, with: {id: wire, retract: true}}
  - {call: propose_action, with: {id: again, content: wire, depends_on: [policy]}, expect: {again: blocked; repeat at again>wire}}
  - {call: endorse_fact, as: member, with: {id: claim}, refused: 403, answer: [the action again]}
