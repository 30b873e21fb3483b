package demo

import (
	"context"

	"stale/memory"
	"stale/memory/ingest"
)

// sendMessage processes a message at once, so that it is read by the story's clock.
func (a agent) sendMessage(id, text string, from origin) {
	do(a.seeder, func(ctx context.Context, caller memory.Caller, in ingest.Message) (*ingest.Receipt, error) {
		receipts, err := a.Inbox.Receive(ctx, caller, []ingest.Message{in})
		if err != nil {
			return nil, err
		}
		_, err = a.Inbox.Process(ctx, ingest.Job{Workspace: caller.WorkspaceID, Message: receipts[0].ID})
		return &receipts[0], err
	}, a.caller, ingest.Message{ExternalID: id, Text: text, SourceID: from.source, Author: from.author, URL: from.url})
}

func messages(sales, payables agent) {
	tomas := origin{source: salesChat, author: "Tomás Ortega"}
	ewa := origin{source: salesChat, author: "Ewa Nowak"}
	sales.sendMessage(
		"p1101",
		"Morning all! The Alder Street rent is $3,200 a month. The Quay Road rent is $2,100 a month. Can someone update the budget?",
		tomas,
	)
	sales.sendMessage("p1102", "Checked the lease. The Quay Road rent is 2,100 USD a month.", ewa)
	sales.sendMessage("p1103", "The minimum order for free delivery is 10 kg.", tomas)
	sales.sendMessage("p1104", "Heads up: the minimum order for free delivery is now 15 kg.", ewa)
	sales.sendMessage("p1105", "Just heard from the landlord. The rent is now $3,400 a month.", tomas)
	sales.sendMessage("p1106", "Thanks, everyone! Who has the van keys?", ewa)
	payables.sendMessage("m5531", "Hello,\n\nOur fuel surcharge is 6% from 1 March.\n\nKind regards,\nMara Quinn",
		origin{source: courier, author: "Mara Quinn", url: "mailto:billing@swiftline.example"})
}
