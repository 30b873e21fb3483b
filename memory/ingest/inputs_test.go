package ingest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory/ingest"
	"stale/memory/ingest/files"
	"stale/memory/meaning/meaningtest"
	"stale/memory/memorytest"
	"stale/memory/services"
)

func text(said string) ingest.Message { return ingest.Message{Text: said} }

func textBy(author, said string) ingest.Message { return ingest.Message{Text: said, Author: author} }

func file(name, content string) ingest.Message {
	return ingest.Message{Attachments: []files.Attachment{{Name: name, Data: []byte(content)}}}
}

func mail(from, subject, body string) ingest.Message {
	return file("mail.eml", "From: "+from+"\nSubject: "+subject+"\n\n"+body)
}

func inOrder(messages ...ingest.Message) []ingest.Message { return messages }

// everydayInputs are sent from one trusted source. facts is all that stands afterwards, and doubts counts the items.
var everydayInputs = map[string]struct {
	messages []ingest.Message
	facts    []string
	doubts   int
}{
	"two customers' prices, in files of one name": {
		messages: inOrder(
			file("prices.csv", "Customer,Product,Price\nAcme,Widget,$12.50\n"),
			file("prices.csv", "Customer,Product,Price\nGlobex,Widget,$11\n"),
		),
		facts: []string{"The price of Widget (customer Acme) is $12.50.", "The price of Widget (customer Globex) is $11."},
	},
	"two contracts": {
		messages: inOrder(
			file("a.txt", "Service agreement\n\nThis agreement is between us and Acme Ltd.\n\nThe monthly fee is $500."),
			file("b.txt", "Service agreement\n\nThis agreement is between us and Globex Inc.\n\nThe monthly fee is $700."),
		),
		facts: []string{"Acme Ltd / The monthly fee is $500.", "Globex Inc / The monthly fee is $700."},
	},
	"two mails that end alike, and name the customer in their subjects": {
		messages: inOrder(
			mail("dana@example.com", "Acme renewal", "Hi Kim,\n\nThanks for the call. The price is $12,000."),
			mail("dana@example.com", "Globex renewal", "Hi Kim,\n\nThanks for the call. The price is $9,000."),
		),
		facts: []string{"Acme renewal / The price is $12,000.", "Globex renewal / The price is $9,000."},
	},
	"two mails that end alike, and name the customer in the sentence before": {
		messages: inOrder(
			mail("dana@example.com", "Quote", "I spoke to Acme today. The price is $12,000."),
			mail("dana@example.com", "Quote", "I spoke to Globex today. The price is $9,000."),
		),
		facts: []string{"Acme / The price is $12,000.", "Globex / The price is $9,000."},
	},
	"two mails that end alike, and name nobody": {
		messages: inOrder(
			mail("dana@example.com", "Quote", "The price is $12,000."),
			mail("lee@example.net", "Your order", "The price is $9,000."),
		),
		facts:  []string{"The price is $12,000."},
		doubts: 1,
	},
	"a budget that is raised in everyday words": {
		messages: inOrder(text("The budget is $40,000"), text("finance bumped the budget up to $45,000")),
		facts:    []string{"The budget is $40,000"},
		doubts:   1,
	},
	"a delivery that slips in everyday words": {
		messages: inOrder(text("Delivery is on 15 January"), text("it'll ship on 22 January")),
		facts:    []string{"Delivery is on 15 January"},
		doubts:   1,
	},
	"a price that is still to come": {
		messages: inOrder(text("The seat price is $50."), text("The seat price will be $55 from 1 January 2128.")),
		facts:    []string{"The seat price is $50.", "The seat price will be $55 from 1 January 2128."},
	},
	"two authors' fields": {
		messages: inOrder(textBy("Dana", "Login: a3"), textBy("Lee", "Login: b12")),
		facts:    []string{"Dana / Login: a3", "Lee / Login: b12"},
	},
	"two authors' own words": {
		messages: inOrder(textBy("Dana", "I work at Contoso"), textBy("Lee", "I work at Contoso")),
		facts:    []string{"Dana works at Contoso", "Lee works at Contoso"},
	},
	"a transcript": {
		messages: inOrder(file("call.txt", "Sam: What can you spend?\nLee: My budget is $40,000.\n"+
			"Sam: My budget is $10,000.\nLee: We also look after Northwind. They have 60 seats. Their trial ends in two weeks.")),
		facts: []string{
			"Lee's budget is $40,000.", "Sam's budget is $10,000.", "Northwind has 60 seats.",
			"Northwind's trial ends on 15 March 2026.",
		},
	},
	"two prices of one item, and an item whose name has another's in it": {
		messages: inOrder(file("list.csv", "Item,Price,Sale price\nWidget,$5,$4\nWidget Pro,$9,$8\n")),
		facts: []string{
			"The price of Widget is $5.", "The sale price of Widget is $4.",
			"The price of Widget Pro is $9.", "The sale price of Widget Pro is $8.",
		},
	},
	"the same rows in two files": {
		messages: inOrder(
			file("list.csv", "Item,Price\nWidget,$5\n"), file("sale.csv", "Item,Sale price\nWidget,$4\n"),
			file("new.csv", "Item,Price\nWidget Pro,$9\n"),
		),
		facts: []string{"The price of Widget is $5.", "The sale price of Widget is $4.", "The price of Widget Pro is $9."},
	},
	"tiers by quantity": {
		messages: inOrder(file("tiers.csv", "Item,Quantity,Price\nBolt,1-99,$3\nBolt,100-499,$2\n")),
		facts:    []string{"The price of Bolt (quantity 1-99) is $3.", "The price of Bolt (quantity 100-499) is $2."},
	},
	"a form": {
		messages: inOrder(file("form.csv", "Customer:,Acme,Total:,$500\nDue date:,46402,Terms:,Net 30\n")),
		facts:    []string{"Customer: Acme", "Acme / Due date: 2027-01-15", "Acme / Total: $500", "Acme / Terms: Net 30"},
	},
	"tables side by side": {
		messages: inOrder(file("list.csv", "Item,Fee,,Vendor,Balance\nBolt,$1,,Acme,$20\nNut,$2,,,\n")),
		facts:    []string{"The fee of Bolt is $1.", "The fee of Nut is $2.", "The balance of Acme is $20."},
	},
	"a blank first cell, and a date serial": {
		messages: inOrder(file("list.csv", "Customer,Product,Due date\nAcme,Bolt,46402\n,Nut,46403\n")),
		facts: []string{
			"The due date of Bolt (customer Acme) is 2027-01-15.", "The due date of Nut (customer Acme) is 2027-01-16.",
		},
	},
	"a price that is struck out": {
		messages: inOrder(file("page.html",
			`<p>Acme's fee is <b style="text-decoration-line: line-through">$5</b> $6.<p><s>Acme's limit is 9.</s>`)),
		facts: []string{"Acme's fee is $6."},
	},
}

func TestEverydayInputs(t *testing.T) {
	t.Parallel()
	stores := memorytest.NewStores(t)
	service := stores.Service(t, services.Options{Meaning: meaningtest.Models(t)})
	s := server{stores, service, stores.Inbox(t, service, ingest.Options{Patience: time.Minute})}
	stores.StartJobs(t, s.inbox.Jobs())
	for name, c := range everydayInputs {
		t.Run(name, func(t *testing.T) {
			w := s.world(t)
			for _, message := range c.messages {
				message.SourceID, message.SentAt = team, day(1)
				w.ingestAs(w.Reviewer, message)
			}
			w.requireFacts(c.facts...)
			require.Empty(t, w.pending())
			require.Len(t, w.quiet(), c.doubts)
		})
	}
}
