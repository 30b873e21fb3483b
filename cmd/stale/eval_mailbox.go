package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/nodes"
	"stale/memory/reconcile"
	"stale/memory/services"
	"stale/memory/trust"
)

// evalMail is one message of a mailbox.
type evalMail struct {
	Mailbox string    `json:"mailbox,omitzero"`
	Subject string    `json:"subject,omitzero"`
	Text    string    `json:"text,omitzero"`
	Author  string    `json:"author,omitzero"`
	SentAt  time.Time `json:"observed_at,omitzero"`
}

// mailTally is what the mail did, over all mailboxes. The planted pairs are not in it.
type mailTally struct {
	mails, queued, quiet int
	// facts holds the wording of each fact that the mail wrote, by id. blocked holds the claim that replaced or disputed one.
	facts, blocked map[string]string
	took           time.Duration
}

// mailbox is a workspace in throwaway stores, whose one source is trusted.
type mailbox struct {
	*services.Services

	inbox  *ingest.Service
	caller memory.Caller
	tally  *mailTally
}

const evalSource = "mail"

// runMailboxes ingests each mailbox into a workspace of its own. The pairs are shared out among the mailboxes, and get
// their outcomes.
func runMailboxes(
	ctx context.Context, g Globals, terminal console, settings serveSettings, mails []evalMail, pairs []evalPair,
) (tally *mailTally, err error) {
	g.DatabaseURL, g.FalkorDBURL = "", ""
	if g.Data, err = os.MkdirTemp("", "stale-eval-"); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(g.Data)) }()
	var names []string
	byMailbox := map[string][]evalMail{}
	for _, mail := range mails {
		if byMailbox[mail.Mailbox] == nil {
			names = append(names, mail.Mailbox)
		}
		byMailbox[mail.Mailbox] = append(byMailbox[mail.Mailbox], mail)
	}
	tally = &mailTally{facts: map[string]string{}, blocked: map[string]string{}}
	return tally, g.withInstallation(ctx, terminal, func(in *installation) error {
		service, _ := in.services(settings.memory)
		settings.ingest.Log = in.log
		inbox := ingest.New(service, in.ledger, settings.ingest)
		in.onClose(inbox.Close)
		for i, name := range names {
			id := fmt.Sprint("mailbox-", i+1)
			if err := in.ledger.ClaimWorkspace(ctx, access.Workspace{ID: id, Slug: id, Name: id}); err != nil {
				return err
			}
			caller := memory.Caller{Actor: memory.Agent("eval", memory.Member, true), WorkspaceID: id, Slug: id}
			planted := pairs[i*len(pairs)/len(names) : (i+1)*len(pairs)/len(names)]
			if err := (mailbox{service, inbox, caller, tally}).run(ctx, byMailbox[name], planted); err != nil {
				return err
			}
		}
		return nil
	})
}

// run stores each pair's fact first, and then sends the pairs' messages at even intervals among the mail.
func (m mailbox) run(ctx context.Context, mails []evalMail, pairs []evalPair) error {
	source := trust.NewSource{ID: evalSource, Name: evalSource, Trust: memory.Trusted}
	if _, err := m.Trust.RegisterSource(ctx, m.caller, source); err != nil {
		return err
	}
	for i, pair := range pairs {
		fact := nodes.Statement{ID: plantedID(i), Kind: graph.Fact, Content: pair.Old, SourceID: evalSource}
		if _, err := m.Nodes.Remember(ctx, m.caller, fact); err != nil {
			return err
		}
	}
	sent := 0
	for i, mail := range mails {
		if err := m.deliver(ctx, mail); err != nil {
			return err
		}
		for ; sent < (i+1)*len(pairs)/len(mails); sent++ {
			var err error
			if pairs[sent].Outcome, err = m.plant(ctx, plantedID(sent), pairs[sent].New); err != nil {
				return err
			}
		}
	}
	return nil
}

func plantedID(i int) string { return fmt.Sprint("planted-", i+1) }

func (m mailbox) deliver(ctx context.Context, mail evalMail) error {
	message := ingest.Message{Text: mail.Text, SourceID: evalSource, Author: mail.Author, SentAt: mail.SentAt}
	if subject := strings.TrimSpace(mail.Subject); subject != "" {
		message.Text = "# " + subject + "\n\n" + mail.Text
	}
	start := time.Now()
	claims, err := m.read(ctx, message)
	m.tally.took += time.Since(start)
	m.tally.mails++
	if err != nil {
		return err
	}
	for _, claim := range claims {
		switch {
		case claim.Outcome == reconcile.ClaimAdded, claim.Outcome == reconcile.ClaimUpdated:
			m.tally.facts[claim.NodeID] = claim.Content
		case claim.Quiet:
			m.tally.quiet++
		case claim.Outcome == reconcile.ClaimQueued:
			m.tally.queued++
		}
		stopped, err := m.stoppedBy(ctx, claim)
		if err != nil {
			return err
		}
		for _, id := range stopped {
			if m.tally.facts[id] != "" {
				m.tally.blocked[id] = claim.Content
			}
		}
	}
	return nil
}

// plant returns what a message did to one fact. A change counts as caught only if it reaches that fact.
func (m mailbox) plant(ctx context.Context, fact, text string) (pairOutcome, error) {
	claims, err := m.read(ctx, ingest.Message{Text: text, SourceID: evalSource})
	if err != nil {
		return "", err
	}
	strongest := len(outcomes) - 1
	for _, claim := range claims {
		stopped, err := m.stoppedBy(ctx, claim)
		if err != nil {
			return "", err
		}
		outcome := outcomeAdd
		switch {
		case claim.Outcome == reconcile.ClaimConfirmed:
			outcome = outcomeConfirm
		case !slices.Contains(stopped, fact):
		case claim.Outcome == reconcile.ClaimUpdated:
			outcome = outcomeSupersede
		default:
			outcome = outcomeReview
		}
		strongest = min(strongest, slices.Index(outcomes, outcome))
	}
	return outcomes[strongest], nil
}

func (m mailbox) read(ctx context.Context, message ingest.Message) ([]*reconcile.ClaimReport, error) {
	// A server does this in the background, within a second of each fact.
	if err := m.Search.EmbedBacklog(ctx); err != nil {
		return nil, err
	}
	receipts, err := m.inbox.Receive(ctx, m.caller, []ingest.Message{message})
	if err != nil {
		return nil, err
	}
	if _, err := m.inbox.Process(ctx, ingest.Job{Workspace: m.caller.WorkspaceID, Message: receipts[0].ID}); err != nil {
		return nil, err
	}
	report, err := m.inbox.Status(ctx, m.caller, ingest.Query{ID: receipts[0].ID})
	if err != nil {
		return nil, err
	}
	if report.Unfinished() {
		return nil, fmt.Errorf("the message %.60q could not be read: %s", message.Text, report.Failure)
	}
	return report.Claims, nil
}

// stoppedBy returns the facts on which a claim would block work: the one that it replaced, or those that it disputes.
func (m mailbox) stoppedBy(ctx context.Context, claim *reconcile.ClaimReport) ([]string, error) {
	switch claim.Outcome {
	case reconcile.ClaimUpdated:
		fact, err := m.Nodes.Get(ctx, m.caller, memory.NodeQuery{ID: claim.NodeID})
		if err != nil {
			return nil, err
		}
		replaced, _, _ := strings.Cut(fact.Supersedes, "@")
		return []string{replaced}, nil
	case reconcile.ClaimQueued:
		item, err := m.Review.Item(ctx, m.caller, memory.IDQuery{ID: claim.ReviewID})
		if err != nil || !item.Disputes {
			return nil, err
		}
		ids := []string{item.Old.ID}
		for _, fact := range item.Candidates {
			ids = append(ids, fact.ID)
		}
		return ids, nil
	default:
		return nil, nil
	}
}

func (t *mailTally) print(out io.Writer) error {
	per100 := func(count, of int) float64 { return 100 * float64(count) / float64(cmp.Or(of, 1)) }
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Facts kept\t%d\tfrom %d messages\n", len(t.facts), t.mails)
	fmt.Fprintf(table, "Review items for 100 messages, nothing in use\t%.1f\t%d\n", per100(t.queued, t.mails), t.queued)
	fmt.Fprintf(table, "Quiet items for 100 messages\t%.1f\t%d\n", per100(t.quiet, t.mails), t.quiet)
	fmt.Fprintf(table, "Facts blocked, if every fact were in use\t%.1f%%\t%d of %d\n",
		per100(len(t.blocked), len(t.facts)), len(t.blocked), len(t.facts))
	fmt.Fprintf(table, "Messages a second\t%.0f\tone at a time\n", float64(t.mails)/t.took.Seconds())
	return table.Flush()
}
