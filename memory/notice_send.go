package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"stale/memory/graph"
	"stale/memory/recall"
)

// OutgoingNotice is an approved notice that was still in force a moment ago, to be handed to the webhooks now.
type OutgoingNotice struct {
	NoticeClaim

	// MessageID is the same on every attempt, and another for each approval.
	MessageID string
	Notice    *RecallNotice
	// Attempts counts this one, and AcceptedBy holds the webhooks that need it no more.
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
		claim, err := s.ledger.ClaimNotice(ctx, s.now(), s.now().Add(lease))
		if claim == nil {
			return nil, err
		}
		var out *OutgoingNotice
		reader := Caller{Actor: Actor{Role: Viewer}, WorkspaceID: claim.Workspace, Slug: claim.Slug}
		_, err = s.write(ctx, &command{caller: reader, decide: func(d *draft) (err error) {
			out, err = d.takeNotice(*claim)
			return err
		}})
		if err != nil {
			return nil, err
		}
		if out != nil {
			return out, nil
		}
	}
}

// takeNotice runs under the workspace's lock, so it sees every change that has been acknowledged.
func (d *draft) takeNotice(claim NoticeClaim) (out *OutgoingNotice, err error) {
	record, err := d.lockRecall(claim.Recall, "")
	if err != nil {
		return nil, err
	}
	var deliveries []recall.Delivery
	file, err := d.findings(record)
	if err == nil {
		deliveries = file.Deliveries
	} else if !Conflict.Is(err) {
		return nil, err
	}
	n, err := d.findNotice(record, deliveries, claim.Recipient)
	if err != nil || n.DueAt.IsZero() {
		return nil, err
	}
	webhook, err := d.service.ledger.HasWebhookFor(d.ctx, claim.Workspace, TopicNotice)
	switch approval := n.inForce(); {
	case err != nil:
		return nil, err
	case file == nil && record.State != RecallCancelled:
		n.DueAt = d.moment.Add(recallPoll)
	case approval == nil:
		n.lapse()
	case !webhook:
		approval.Failure = ""
		n.dequeue()
	default:
		approval.Attempts++
		out = &OutgoingNotice{
			NoticeClaim: claim, MessageID: "msg_" + Digest(claim.Recall, fmt.Sprint(approval.Mark))[:26], Notice: d.notice(record, n),
			Attempts: approval.Attempts, AcceptedBy: approval.AcceptedBy, approval: approval.Mark,
		}
	}
	if err := d.fill(d.ctx); err != nil {
		return nil, err
	}
	return out, d.service.ledger.SaveNotice(d.ctx, &n.NoticeRecord)
}

// SettleNotice records an attempt, in the name of whoever approved the notice, even if that is outdated by now.
func (s *Service) SettleNotice(ctx context.Context, out *OutgoingNotice, attempt NoticeAttempt) error {
	approver := Actor{Source: out.Notice.Approved.ByID, Name: out.Notice.Approved.By, Role: Member, person: true}
	_, err := s.write(ctx, &command{caller: Caller{Actor: approver, WorkspaceID: out.Workspace}, decide: func(d *draft) error {
		n, err := d.findNotice(&RecallRecord{Workspace: out.Workspace, ID: out.Recall}, nil, out.Recipient)
		at := slices.IndexFunc(n.Approvals, func(a noticeApproval) bool { return a.Mark == out.approval })
		if at < 0 {
			return errors.Join(err, errors.New("the approval of a notice that was being sent is gone"))
		}
		approval := &n.Approvals[at]
		if approval.Sent != 0 {
			return nil
		}
		approval.AcceptedBy, approval.Failure = sortedSet(slices.Concat(approval.AcceptedBy, attempt.AcceptedBy)), attempt.Failure
		if at == len(n.Approvals)-1 && !n.DueAt.IsZero() {
			n.DueAt = attempt.RetryAt
		}
		if attempt.Failure != "" {
			return s.ledger.SaveNotice(d.ctx, &n.NoticeRecord)
		}
		approval.Sent = d.noteOn(n, VerbNoticeSent, "")
		d.saveNotice(n)
		return nil
	}})
	return err
}
