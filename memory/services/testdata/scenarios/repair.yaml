name: a price change goes stale all the way up, and is repaired layer by layer
given: [fact price from team, decision quote on price, belief forecast on quote, action contract on forecast]
steps:
  - expect: {contract: allowed}
  - call: update_fact
    with: {id: price, new_content: twelve thousand, new_id: price2, source_id: team}
    answer: ['"outcome":"applied"', '"affected":3', '"source_id":"team"']
    expect: {price: superseded, price2: valid, quote: stale, contract: blocked; stale at contract>forecast>quote>price}
    plan: [[quote], [forecast], [contract]]
  - {call: execute_action, with: {id: contract}, refused: 403}
  - {call: resolve, with: {id: forecast}, refused: 409, answer: [quote is stale, '"path":["quote","price"]']}
  - {call: remember, with: {kind: belief, content: more, depends_on: [quote]}, refused: 409, answer: ['"blockers"']}
  - {call: remember, with: {kind: belief, content: more, depends_on: [price]}, refused: 409, answer: [replaced by price2@1]}
  - call: resolve
    with: {id: quote}
    answer: ['"ref":"quote@2"', '"depends_on":["price2@1"]']
    # The quote reads the same, and the forecast on it is stale all the same.
    expect: {quote: valid, quote@1: superseded, forecast: stale}
    plan: [[forecast], [contract]]
  - {call: resolve, with: {id: quote@1}, refused: 409}
  - {call: resolve, with: {id: quote}, answer: ['"ref":"quote@2"']}
  - {call: resolve, with: {id: forecast, new_content: higher}}
  - {call: resolve, with: {id: contract}, answer: ['"allowed":true'], plan: [], expect: {contract@1: superseded; superseded at contract}}
  - {call: execute_action, with: {id: contract@1}, refused: 409}
  - {call: execute_action, with: {id: contract}, expect: {contract: executed; executed at contract}}
---
name: a retraction needs a person to drop the dependency, or to bring the fact back
given: [fact a from team, fact b from team, belief both on a b, belief only on a]
steps:
  - {call: update_fact, with: {id: a, retract: true, reason: withdrawn}, answer: ['"note":"withdrawn"'], plan: [[both needs a person, only needs a person]]}
  - {call: update_fact, with: {id: a, retract: true}, answer: ['"outcome":"unchanged"']}
  - {call: resolve, with: {id: both}, refused: 409}
  - {call: resolve, with: {id: both, depends_on: [b]}, refused: 403}
  - {call: resolve, as: member, with: {id: both, depends_on: []}, refused: 400}
  - {call: resolve, as: member, with: {id: both, depends_on: [b]}, expect: {both: valid}}
  - {call: update_fact, with: {id: a, new_content: a}, refused: 409}
  - {call: update_fact, as: member, with: {id: a, new_content: a, source_id: team, new_id: a2}, plan: [[only]], expect: {a: superseded}}
  - {call: resolve, with: {id: only}, expect: {only: valid}}
---
name: a node cannot come to rest on its own descendant
given: [fact f from team, belief low on f, belief high on low]
steps:
  - {call: resolve, with: {id: low, depends_on: [f, high]}, refused: 409}
  - {call: resolve, with: {id: low, depends_on: [f, low]}, refused: 409}
---
name: layers follow each parent to its newest version, which may be younger than the child
given: [fact f from team, fact g from team, belief low on f, belief high on low, belief side on g]
steps:
  - {call: resolve, with: {id: low, depends_on: [f, side]}, plan: [[high]]}
  - {call: update_fact, with: {id: g, new_content: moved}, plan: [[side], [low], [high]]}
---
name: a recheck made on a basis that has moved is refused, and says how
given: [fact price from team, belief quote on price]
steps:
  - {call: update_fact, with: {id: price, new_content: twelve, new_id: price2}}
  - {call: get_node, with: {id: quote}}
  - {call: update_fact, with: {id: price2, new_content: fifteen}}
  - {call: resolve, with: {id: quote, basis: $basis}, refused: 409, answer: ['"what":"replaced"', fifteen]}
  - {call: get_node, with: {id: quote}}
  - {call: register_source, with: {name: unrelated}}
  - {call: resolve, with: {id: quote, basis: $basis}, expect: {quote: valid}}
---
name: the same text from the same source changes nothing
given: [fact price from team, action pay on price]
steps:
  - {call: update_fact, with: {id: price, new_content: price}, answer: ['"outcome":"unchanged"'], expect: {pay: allowed}}
---
name: an action that has run is fixed, and is repaired only for what rests on it
given: [fact price from team, action sent on price, action lone on price]
steps:
  - {call: execute_action, with: {id: sent}}
  - {call: execute_action, with: {id: lone}}
  - {call: remember, with: {kind: belief, id: knows, content: they know, depends_on: [sent]}}
  - call: update_fact
    with: {id: price, new_content: twelve}
    answer: ['"affected":1', '"already_executed_total":2']
    plan: [[sent], [knows]]
    follow_ups: []
  - {call: memory_overview, answer: ['"stale":1', '"blocked_actions":0']}
  - {call: resolve, with: {id: sent, new_content: other}, refused: 409}
  - {call: update_fact, with: {id: sent, retract: true}, refused: 409}
  - {call: reject_action, as: reviewer, with: {id: sent, note: too late}, refused: 409}
  - {call: resolve, as: other, with: {id: sent}, plan: [[knows]], expect: {sent: executed; executed at sent}}
  - {call: execute_action, with: {id: sent}, refused: 409}
---
name: a correction, a retraction or a quarantine makes a follow-up of what ran on it
given: [fact a from team, fact b from team, action one on a, action two on b]
steps:
  - {call: execute_action, with: {id: one}}
  - {call: execute_action, with: {id: two}}
  - {call: update_fact, with: {id: a, new_content: was wrong, correction: true}, follow_ups: [one corrected]}
  - {call: update_fact, with: {id: b, retract: true}, follow_ups: [one corrected, two retracted]}
  - {call: handle_follow_ups, with: {ids: [one]}, refused: 403}
  - {call: handle_follow_ups, as: member, with: {ids: [one, missing]}, refused: 404}
  - {call: handle_follow_ups, as: member, with: {ids: [one, two]}, follow_ups: []}
  - {call: quarantine_source, with: {id: team}, follow_ups: [one quarantined, two quarantined]}
  - {call: handle_follow_ups, as: member, with: {ids: [one], revision: 3}, refused: 409}
  - {call: restore_source, as: member, with: {id: team}, follow_ups: [one quarantined, two quarantined]}
