package recall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

// NoticeRoutes says how a notice goes out once it is approved. With neither, a person downloads it.
type NoticeRoutes struct {
	Webhook bool `json:"webhook"`
	Mail    bool `json:"mail"`
}

func (r NoticeRoutes) Any() bool { return r.Webhook || r.Mail }

// routesTo returns the workspace's routes that can reach a recipient with this address, which may be empty.
func (s *Service) routesTo(ctx context.Context, workspace, email string) (NoticeRoutes, error) {
	routes, err := s.store.NoticeRoutes(ctx, workspace)
	routes.Mail = routes.Mail && email != ""
	return routes, err
}

func (s *Service) routesOf(tx *engine.Tx, n *notice) (NoticeRoutes, error) {
	var email string
	tx.WithThingText(n.Recipient, func(t memory.ThingText) { email = t.Email })
	if err := tx.FetchTexts(tx.Ctx); err != nil {
		return NoticeRoutes{}, err
	}
	return s.routesTo(tx.Ctx, n.Workspace, email)
}

// OutgoingNotice is an approved notice that was still in force a moment ago, to be sent now.
type OutgoingNotice struct {
	NoticeLease

	// MessageID is the same on every attempt, and another for each approval.
	MessageID string
	Notice    *Notice
	// Attempts counts this one, and AcceptedBy holds the webhooks and mailboxes that need it no more.
	Attempts   int
	AcceptedBy []string

	approval graph.MarkSeq
}

// NoticeAttempt is how sending went. With no Failure, the notice is sent.
type NoticeAttempt struct {
	AcceptedBy []string
	Failure    string
	RetryAt    time.Time
}

// TakeNotice returns the next notice that is due in any workspace, or nil. No other server is given it
// until the lease ends. Those that have become outdated while they waited are dropped on the way.
func (s *Service) TakeNotice(ctx context.Context, lease time.Duration) (*OutgoingNotice, error) {
	for {
		claim, err := s.store.LeaseNotice(ctx, s.engine.Now(), s.engine.Now().Add(lease))
		if claim == nil {
			return nil, err
		}
		var out *OutgoingNotice
		reader := memory.Caller{Actor: memory.Actor{Role: memory.Viewer}, WorkspaceID: claim.Workspace, Slug: claim.Slug}
		err = engine.Commit(ctx, s.engine, reader, func(tx *engine.Tx) (err error) {
			out, err = s.takeNotice(tx, *claim)
			return err
		})
		if err != nil {
			return nil, err
		}
		if out != nil {
			return out, nil
		}
	}
}

// takeNotice runs under the workspace's lock, so it sees every change that has been acknowledged.
func (s *Service) takeNotice(tx *engine.Tx, claim NoticeLease) (out *OutgoingNotice, err error) {
	record, err := s.lockRecall(tx, claim.Recall, "")
	if err != nil {
		return nil, err
	}
	var deliveries []policy.Delivery
	file, err := s.currentFindings(tx, record)
	if err == nil {
		deliveries = record.deliveries(file)
	} else if !memory.Conflict.Is(err) {
		return nil, err
	}
	n, err := s.findNotice(tx, record, deliveries, claim.Recipient)
	if err != nil || n.DueAt.IsZero() {
		return nil, err
	}
	routes, err := s.routesOf(tx, n)
	switch approval := n.inForce(); {
	case err != nil:
		return nil, err
	case file == nil && record.State != Cancelled:
		n.DueAt = tx.Now.Add(recallPoll)
	case approval == nil:
		n.lapse()
	case !routes.Any():
		approval.Failure = ""
		n.dequeue()
	default:
		approval.Attempts++
		out = &OutgoingNotice{
			NoticeLease: claim,
			MessageID:   "msg_" + memory.Digest(claim.Recall, fmt.Sprint(approval.Mark))[:26],
			Notice:      showNotice(tx.View, record, n),
			Attempts:    approval.Attempts,
			AcceptedBy:  approval.AcceptedBy,
			approval:    approval.Mark,
		}
	}
	if err := tx.FetchTexts(tx.Ctx); err != nil {
		return nil, err
	}
	return out, s.store.SaveNotice(tx.Ctx, &n.NoticeRecord)
}

// SettleNotice records an attempt, in the name of whoever approved the notice, even if that is outdated by now.
func (s *Service) SettleNotice(ctx context.Context, out *OutgoingNotice, attempt NoticeAttempt) error {
	approver := memory.StoredActor(out.Notice.Approved.ByID, out.Notice.Approved.By, true, false)
	return engine.Commit(
		ctx, s.engine, memory.Caller{Actor: approver, WorkspaceID: out.Workspace},
		func(tx *engine.Tx) error {
			n, err := s.findNotice(tx, &Record{Workspace: out.Workspace, ID: out.Recall}, nil, out.Recipient)
			at := slices.IndexFunc(n.Approvals, func(a noticeApproval) bool { return a.Mark == out.approval })
			if at < 0 {
				return errors.Join(err, errors.New("the approval of a notice that was being sent is gone"))
			}
			approval := &n.Approvals[at]
			if approval.Sent != 0 {
				return nil
			}
			approval.AcceptedBy = lists.SortedSet(slices.Concat(approval.AcceptedBy, attempt.AcceptedBy))
			approval.Failure = attempt.Failure
			if at == len(n.Approvals)-1 && !n.DueAt.IsZero() {
				n.DueAt = attempt.RetryAt
			}
			if attempt.Failure != "" {
				return s.store.SaveNotice(tx.Ctx, &n.NoticeRecord)
			}
			approval.Sent = noteOn(tx, n, VerbNoticeSent, "")
			s.saveNotice(tx, n)
			return nil
		},
	)
}
