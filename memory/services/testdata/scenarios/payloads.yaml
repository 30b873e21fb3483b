name: a recheck cannot keep a replaced value, however far down it was or however many rechecks ago
steps:
  - {call: remember, with: {id: price, kind: fact, content: 'The price is 9,000 dollars', source_id: team}}
  - {call: remember, with: {id: list, kind: belief, content: The list price holds, depends_on: [price]}}
  - {call: remember, with: {id: quote, kind: decision, content: Quote it, depends_on: [list]}}
  - {call: propose_action, with: {id: pay, content: Pay, depends_on: [quote], payload: {lines: [{amount: 9000}]}}}
  - {call: update_fact, with: {id: price, new_content: 'The price is 12,000 dollars', source_id: team, new_id: price2}}
  - {call: resolve, with: {id: list}}
  - {call: resolve, with: {id: quote}}
  - {call: resolve, with: {id: pay}, refused: 409, answer: [/lines/0/amount, price@1, a payload that fits, '12,000 dollars', /actions/pay]}
  - {call: update_fact, with: {id: pay, new_content: Pay it anyway}, refused: 409}
  - {call: resolve, with: {id: pay, payload: {cents: '900000'}}, refused: 409}
  - {call: resolve, with: {id: pay, payload: {amount: 12000}}, expect: {pay: allowed}}
  - {call: resolve, with: {id: pay, payload: {amount: 9000}}, refused: 409}
  - {call: change_settings, as: reviewer, with: {approvers: ["person:ana"]}}
  - {call: resolve, as: member, with: {id: pay, payload: {amount: 9000}}, refused: 409}
  - {call: resolve, as: reviewer, with: {id: pay, payload: {amount: 9000}}, expect: {pay: allowed}}
  # What a person accepted is not asked about again.
  - {call: resolve, with: {id: pay, payload: {amount: 9000, memo: honoured}}, expect: {pay: allowed}}
---
name: a value that the new fact also holds is fine, and one that a belief worked out is not
steps:
  - {call: remember, with: {id: seats, kind: fact, content: 'Acme has 3 seats, billed to account 12345678', source_id: team}}
  - {call: remember, with: {id: total, kind: belief, content: The total is 270 dollars, depends_on: [seats]}}
  - {call: propose_action, with: {id: pay, content: Pay, depends_on: [total], payload: {account: '12345678', amount: 270}}}
  - {call: update_fact, with: {id: seats, new_content: 'Acme has 4 seats, billed to account 1234 5678', source_id: team}}
  - {call: resolve, with: {id: total, new_content: The total is 360 dollars}}
  - {call: resolve, with: {id: pay}, refused: 409, answer: [/amount, total@1]}
  - {call: resolve, with: {id: pay, payload: {account: '12345678', amount: 360}}, expect: {pay: allowed}}
---
name: erasing the old fact does not let its value through
steps:
  - {call: remember, with: {id: bank, kind: fact, content: The account is 12345678, source_id: team}}
  - {call: propose_action, with: {id: pay, content: Pay, depends_on: [bank], payload: {account: 12345678}}}
  - {call: update_fact, with: {id: bank, new_content: The account is 87654321, source_id: team}}
  - {call: erase_node, as: reviewer, with: {id: bank, reason: asked}}
  - {call: resolve, with: {id: pay}, refused: 409, answer: [erased]}
  - {call: resolve, with: {id: pay, payload: {account: 87654321}}, expect: {pay: allowed}}
