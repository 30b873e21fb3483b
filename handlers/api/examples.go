package api

// examples holds the arguments to show for each tool. Sent in the order of the catalogue, they tell one story.
var examples = map[string][]string{
	"register_source": {`{"id": "crm", "name": "CRM", "type": "api", "trust": "trusted"}`},
	"remember": {
		`{"id": "price", "kind": "fact", "content": "Acme's renewal price is $9,000", "source_id": "crm"}`,
		`{"id": "quote", "kind": "decision", "content": "Quote Acme $9,000", "depends_on": ["price"]}`,
	},
	"propose_action": {`{"id": "send", "content": "Send Acme the quote", "depends_on": ["quote"],
 "payload": {"tool": "send_quote", "input": {"to": "acme", "usd": 9000}}}`},
	"check_action":   {`{"id": "send", "wait": 30}`},
	"execute_action": {`{"id": "send", "idempotency_key": "send-1"}`},
	"report_outcome": {`{"id": "send", "outcome": "succeeded", "external_ref": "msg_4821"}`},
	"why":            {`{"id": "send"}`},
	"impact":         {`{"id": "price"}`},
	"search_memory":  {`{"query": "What does Acme pay?", "kind": "fact"}`},
	"update_fact": {
		`{"id": "price", "new_id": "new-price", "new_content": "Acme's renewal price is $12,000", "source_id": "crm"}`,
	},
	"open_work":         {`{}`},
	"list_sources":      {`{"query": "CRM"}`},
	"read_text":         {`{"id": "send", "part": "payload"}`},
	"repair_plan":       {`{}`},
	"resolve":           {`{"id": "quote", "new_content": "Quote Acme $12,000", "note": "The price rose."}`},
	"memory_overview":   {`{}`},
	"quarantine_source": {`{"id": "crm", "reason": "Its prices disagree with the contracts."}`},
	"restore_source":    {`{"id": "crm", "reason": "The contracts were out of date."}`},
}
