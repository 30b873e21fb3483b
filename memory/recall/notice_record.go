package recall

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

type NoticeState string

const (
	NoticeDraft    NoticeState = "draft"
	NoticeApproved NoticeState = "approved"
	// NoticeFailed is approved, and could not be sent so far.
	NoticeFailed     NoticeState = "failed"
	NoticeSent       NoticeState = "sent"
	NoticeDownloaded NoticeState = "downloaded"
	// NoticeUnreached is for a recipient who was told, or may have been, and whom nothing held reaches any longer.
	NoticeUnreached NoticeState = "unreached"
	// NoticeDismissed is a draft that a person has decided not to send.
	NoticeDismissed NoticeState = "dismissed"
)

func (NoticeState) Values() []string {
	return lists.Strings(
		NoticeDraft,
		NoticeApproved,
		NoticeFailed,
		NoticeSent,
		NoticeDownloaded,
		NoticeUnreached,
		NoticeDismissed,
	)
}

// Approved reports whether a person's approval covers the notice as it now reads.
func (s NoticeState) Approved() bool {
	return s != NoticeDraft && s != NoticeUnreached && s != NoticeDismissed
}

// NoticeRecord is what has been done about the notice to one recipient. Its text is in the ledger, under its marks.
type NoticeRecord struct {
	Workspace string         `json:"-"`
	Recall    string         `json:"-"`
	Recipient graph.ThingSeq `json:"-"`
	// DueAt is set while its last approval waits to be sent.
	DueAt time.Time `json:"-"`

	// Addition is the mark whose note follows the pack's wording.
	Addition graph.MarkSeq `json:"addition,omitzero"`
	// Approvals is oldest first. Only the last can be in force.
	Approvals []noticeApproval `json:"approvals,omitempty"`
	// Dismissal counts only while the notice reads as it did then.
	Dismissal *noticeDismissal `json:"dismissal,omitzero"`
}

type noticeDismissal struct {
	Content noticeContent `json:"content"`
	Mark    graph.MarkSeq `json:"mark"`
}

// noticeContent is all that can differ between two wordings of a notice. A recall keeps its pack.
type noticeContent struct {
	Units    []graph.ThingSeq `json:"units"`
	Reason   graph.MarkSeq    `json:"reason"`
	Addition graph.MarkSeq    `json:"addition,omitzero"`
	// Edited is the last mark that edited the recipient or one of the units.
	Edited graph.MarkSeq `json:"edited,omitzero"`
}

// lastEdit returns the last mark that edited a thing in a delivery, or zero.
func lastEdit(v *engine.View, delivery policy.Delivery) (last graph.MarkSeq) {
	for _, thing := range append([]graph.ThingSeq{delivery.Recipient}, delivery.Units...) {
		if edits := v.ThingEdits(thing); len(edits) > 0 {
			last = max(last, edits[len(edits)-1])
		}
	}
	return last
}

type noticeApproval struct {
	Content    noticeContent `json:"content"`
	Mark       graph.MarkSeq `json:"mark"`
	Sent       graph.MarkSeq `json:"sent,omitzero"`
	Downloaded graph.MarkSeq `json:"downloaded,omitzero"`
	// Lapsed is set once it was kept from being sent for being outdated. It does not come back.
	Lapsed bool `json:"lapsed,omitzero"`
	// Attempts is raised before each request, since one that fails may still have arrived.
	Attempts int `json:"attempts,omitzero"`
	// AcceptedBy holds the ids of the webhooks and mailboxes that have it, and Failure why another does not.
	AcceptedBy []string `json:"accepted_by,omitempty"`
	Failure    string   `json:"failure,omitzero"`
}

func (a *noticeApproval) state() NoticeState {
	switch {
	case a.Sent != 0:
		return NoticeSent
	case a.Downloaded != 0:
		return NoticeDownloaded
	case a.Failure != "":
		return NoticeFailed
	default:
		return NoticeApproved
	}
}

// NoticeLease is the right to send a notice, until its lease ends.
type NoticeLease struct {
	Workspace, Slug, Recall string
	Recipient               graph.ThingSeq
}

// notice is a record with what the findings now say. It has no units if no held one reached the recipient.
type notice struct {
	NoticeRecord

	content noticeContent
}

// noticesOf joins a recall's deliveries with the records, oldest recipient first.
func noticesOf(v *engine.View, record *Record, deliveries []policy.Delivery, stored []NoticeRecord) []*notice {
	var all []*notice
	byRecipient := map[graph.ThingSeq]*notice{}
	for _, kept := range stored {
		byRecipient[kept.Recipient] = &notice{NoticeRecord: kept}
		all = append(all, byRecipient[kept.Recipient])
	}
	for _, delivery := range deliveries {
		n := byRecipient[delivery.Recipient]
		if n == nil {
			n = &notice{
				NoticeRecord: NoticeRecord{Workspace: record.Workspace, Recall: record.ID, Recipient: delivery.Recipient},
			}
			all = append(all, n)
		}
		n.content = noticeContent{delivery.Units, record.Reason, n.Addition, lastEdit(v, delivery)}
	}
	slices.SortFunc(all, func(a, b *notice) int { return cmp.Compare(a.Recipient, b.Recipient) })
	return all
}

func (n *notice) reached() bool { return len(n.content.Units) > 0 }

func (n *notice) mayHaveGone() bool {
	return slices.ContainsFunc(n.Approvals, func(a noticeApproval) bool { return a.Attempts > 0 || a.Downloaded != 0 })
}

func (n *notice) basisOf(content noticeContent) string {
	return memory.Digest(n.Recall, fmt.Sprint(n.Recipient, content))[:16]
}

// inForce returns the approval that covers the notice as it now reads, or nil.
func (n *notice) inForce() *noticeApproval {
	if len(n.Approvals) == 0 {
		return nil
	}
	last := &n.Approvals[len(n.Approvals)-1]
	if last.Lapsed || n.basisOf(last.Content) != n.basisOf(n.content) {
		return nil
	}
	return last
}

func (n *notice) state() NoticeState {
	switch approval := n.inForce(); {
	case !n.reached():
		return NoticeUnreached
	case approval == nil && n.dismissed():
		return NoticeDismissed
	case approval == nil:
		return NoticeDraft
	default:
		return approval.state()
	}
}

func (n *notice) dismissed() bool {
	return n.Dismissal != nil && n.basisOf(n.Dismissal.Content) == n.basisOf(n.content)
}

func (n *notice) dequeue() { n.DueAt = time.Time{} }

// lapse keeps an outdated approval from being sent for good, if it was waiting for that.
func (n *notice) lapse() {
	if !n.DueAt.IsZero() {
		n.Approvals[len(n.Approvals)-1].Lapsed = true
		n.dequeue()
	}
}

// ReopenNotices makes a draft again of each approved notice that has yet to go, and that shows one of the
// erased things or notes. It is a step of an erasure, and checks no permission.
func (s *Service) ReopenNotices(
	ctx context.Context, workspace string, recalls []string, things []graph.ThingSeq, notes []graph.MarkSeq,
) error {
	erasedName := lists.Contains(things)
	erasedNote := lists.Contains(notes)
	for _, id := range recalls {
		records, err := s.store.Notices(ctx, workspace, id, 0)
		if err != nil {
			return err
		}
		for _, record := range records {
			if len(record.Approvals) == 0 {
				continue
			}
			approval := &record.Approvals[len(record.Approvals)-1]
			content := approval.Content
			changed := erasedName(record.Recipient) || slices.ContainsFunc(content.Units, erasedName) ||
				erasedNote(content.Reason) || erasedNote(content.Addition)
			gone := record.DueAt.IsZero() && (approval.Sent != 0 || approval.Downloaded != 0)
			if !changed || gone {
				continue
			}
			approval.Lapsed = true
			reopened := notice{NoticeRecord: record}
			reopened.dequeue()
			if err := s.store.SaveNotice(ctx, &reopened.NoticeRecord); err != nil {
				return err
			}
		}
	}
	return nil
}
