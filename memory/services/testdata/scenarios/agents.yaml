name: an agent that does not vouch cites only its own sources, which start untrusted
given: [fact price from team]
steps:
  - {call: remember, as: plain, with: {kind: fact, content: x, source_id: team}, refused: 403}
  - {call: remember, as: plain, with: {kind: fact, id: own, content: x, source_id: "agent:plain"}, expect: {own: valid tainted}}
  - {call: update_fact, as: plain, with: {id: price, new_content: one}, answer: ['"outcome":"queued"'], expect: {price: valid}}
  - {call: get_review_item, with: {id: $item}, answer: ['"source_id":"agent:plain"']}
  - {call: register_source, as: plain, with: {id: feed, name: Feed, trust: trusted}, answer: ['"trust":"untrusted"', review_id], waiting: 2}
  - {call: register_source, as: plain, with: {id: feed, name: Feed, trust: trusted}, answer: ['"trust":"untrusted"']}
  - {call: decide_review_item, as: member, with: {id: $item, basis: $basis, decision: approved}, waiting: 1}
  - {call: remember, as: plain, with: {kind: fact, id: fed, content: x, source_id: feed}, expect: {fed: valid}}
---
name: a vouching agent cites what agents registered or an admin opened, and never a person or another agent
given: [fact price from team]
steps:
  - {call: register_source, as: member, with: {id: ledger, name: Ledger, trust: trusted}}
  - {call: remember, as: other, with: {kind: fact, content: x, source_id: team}}
  - {call: remember, with: {kind: fact, content: x, source_id: ledger}, refused: 403}
  - {call: remember, with: {kind: fact, content: x, source_id: "person:bo"}, refused: 403}
  - {call: remember, with: {kind: fact, content: x, source_id: "agent:other"}, refused: 403}
  - {call: change_settings, as: reviewer, with: {open_sources: ["person:bo"]}, refused: 400}
  - {call: change_settings, as: reviewer, with: {open_sources: [ledger]}}
  - {call: remember, with: {kind: fact, content: x, source_id: ledger}}
  - {call: register_source, with: {id: "person:cfo", name: CFO}, refused: 400}
  - {call: register_source, with: {id: "Connector:slack", name: Slack}, refused: 400}
  - {call: register_source, with: {name: No trust given}, answer: ['"trust":"untrusted"']}
---
name: quarantining an agent taints what it wrote, and another agent's recheck does not wash it
given: [fact price from team]
steps:
  - {call: remember, as: other, with: {kind: belief, id: guess, content: guess, depends_on: [price]}}
  - {call: quarantine_source, with: {id: "agent:other"}, expect: {guess: valid tainted, price: valid}}
  - {call: register_source, as: other, with: {name: Friend, trust: trusted}, answer: ['"trust":"untrusted"']}
  - {call: remember, as: other, with: {kind: fact, content: x, source_id: team}, refused: 403}
  - {call: update_fact, as: other, with: {id: price, new_content: one}, answer: [untrusted-source], expect: {price: valid}}
  - {call: resolve, with: {id: guess, new_content: reworded}, expect: {guess: valid tainted}}
  - {call: resolve, as: member, with: {id: guess, new_content: checked}, expect: {guess: valid}}
---
name: an agent rechecks any belief, but only its own actions, and retracts only its own nodes
given: [fact price from team, belief quote on price, action send on quote]
steps:
  - {call: update_fact, as: other, with: {id: quote, new_content: reworded}, answer: ['"ref":"quote@2"', '"affected":1']}
  - {call: resolve, as: other, with: {id: send}, refused: 403}
  - {call: update_fact, as: other, with: {id: quote, retract: true}, refused: 403}
  - {call: update_fact, as: other, with: {id: send, retract: true}, refused: 403}
  - {call: update_fact, with: {id: quote, retract: true}, expect: {quote: retracted}}
  - {call: resolve, as: member, with: {id: quote}, expect: {quote: valid}}
---
name: sending the same id again returns what is stored, unless the fields differ
given: [fact price from team, belief quote on price]
steps:
  - {call: remember, with: {kind: fact, id: timed, content: x, source_id: team, observed_at: "2999-01-01T00:00:00Z", confidence: 0.30000000000000004}}
  - {wait: 1h, call: remember, with: {kind: fact, id: timed, content: x, source_id: team, observed_at: "2999-01-01T00:00:00Z", confidence: 0.30000000000000004}, answer: ['"confidence":0.30000000000000004']}
  - {call: remember, with: {kind: fact, id: price, content: other, source_id: team}, refused: 409}
  - {call: remember, with: {kind: fact, id: price, content: price, source_id: stranger}, refused: 409}
  - {call: remember, with: {kind: belief, id: quote, content: quote, depends_on: [price, timed]}, refused: 409}
  - {call: update_fact, with: {id: price, new_content: twelve, new_id: price2}}
  - {call: update_fact, with: {id: price, new_content: twelve, new_id: price2}, answer: ['"outcome":"applied"', '"id":"price2"']}
  - {call: update_fact, with: {id: price, new_content: fifteen, new_id: price2}, refused: 409}
  - {call: update_fact, with: {id: price, new_content: fifteen}, refused: 409, answer: [replaced by price2@1]}
  - {call: update_fact, with: {id: price2, new_content: fifteen, new_id: quote}, refused: 409}
  - {call: remember, with: {kind: belief, id: quote, content: quote, depends_on: [price]}, answer: ['"status":"stale"']}
  - {call: register_source, with: {id: team, name: Another name, trust: trusted}, refused: 409}
  - {call: register_source, with: {id: team, name: team}, refused: 409}
  - {call: memory_overview, answer: ['"revision":6']}
---
name: a batch is stored whole or not at all
given: [fact price from team]
steps:
  - call: add_nodes
    with: {nodes: [{kind: belief, id: a, content: a, depends_on: [price]}, {kind: belief, content: b, depends_on: [c]}, {kind: belief, id: c, content: c, depends_on: [a]}]}
    refused: 404
    answer: ['nodes[1]', '"index":1']
  - {call: get_node, with: {id: a}, refused: 404}
  - call: add_nodes
    as: other
    with: &batch {nodes: [{kind: fact, id: a, content: a, source_id: "agent:other"}, {kind: action, id: b, content: b, depends_on: [a, a@1, price]}, {kind: fact, id: a, content: a, source_id: "agent:other"}]}
    answer: ['"total":3', '"depends_on":["a@1","price@1"]']
    expect: {b: allowed}
  - {call: add_nodes, as: other, with: *batch, answer: ['"total":3']}
  - {call: memory_overview, answer: ['"revision":4']}
---
name: a quarantined agent cannot claim another's action, but can claim its own once it is approved
given: [fact price from team, action pay on price]
steps:
  - {call: propose_action, as: other, with: {id: own, content: own, depends_on: [price]}}
  - {call: quarantine_source, with: {id: "agent:other"}, expect: {pay: allowed}}
  - {call: execute_action, as: other, with: {id: pay}, refused: 403}
  - {call: check_action, with: {id: own}}
  - {call: approve_action, as: member, with: {id: own, ancestry_hash: $hash, note: checked}}
  - {call: execute_action, as: other, with: {id: own}}
  - {call: execute_action, with: {id: pay}}
