package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/recall"
)

// The subject of these is a recall's id.
const (
	VerbNoticeAddedTo    Verb = "recall.notice_added_to"
	VerbNoticeApproved   Verb = "recall.notice_approved"
	VerbNoticeSent       Verb = "recall.notice_sent"
	VerbNoticeDownloaded Verb = "recall.notice_downloaded"
)

// changeNotice decides on a notice whose findings are current, and saves it with the entry, if decide records one.
func (s *Service) changeNotice(ctx context.Context, caller Caller, who permission, input any, ref NoticeRef, decide func(*draft, *RecallRecord, *notice) error) (*RecallNotice, error) {
	return change(ctx, s, caller, operation{who: who, input: input}, func(d *draft) (answer[*RecallNotice], error) {
		record, err := d.lockRecall(ref.ID, "")
		if err != nil {
			return nil, err
		}
		file, err := d.findings(record)
		if err != nil {
			return nil, err
		}
		n, err := d.findNotice(record, file.Deliveries, d.FindThing(ref.RecipientID))
		if err != nil {
			return nil, err
		}
		if !n.reached() {
			return nil, noNotice(Forbidden, ref.RecipientID)
		}
		webhook, err := s.ledger.HasWebhookFor(d.ctx, caller.WorkspaceID, TopicNotice)
		if err != nil {
			return nil, err
		}
		if err := decide(d, record, n); err != nil {
			return nil, err
		}
		if !webhook {
			n.dequeue()
		}
		d.saveNotice(n)
		return func(r *reading) *RecallNotice {
			shown := r.notice(record, n)
			shown.Webhook = webhook
			return shown
		}, nil
	})
}

func (d *draft) saveNotice(n *notice) {
	d.also(func(ctx context.Context) error { return d.service.ledger.SaveNotice(ctx, &n.NoticeRecord) })
}

// findNotice returns one that is not reached for a recipient who has none.
func (d *draft) findNotice(record *RecallRecord, deliveries []recall.Delivery, recipient graph.ThingSeq) (*notice, error) {
	if recipient == 0 {
		return &notice{}, nil
	}
	stored, err := d.service.ledger.Notices(d.ctx, record.Workspace, record.ID, recipient)
	deliveries = slices.DeleteFunc(slices.Clone(deliveries), func(other recall.Delivery) bool { return other.Recipient != recipient })
	return append(noticesOf(record, deliveries, stored), &notice{})[0], err
}

// noteOn is note for an entry about one recipient's notice.
func (d *draft) noteOn(n *notice, verb Verb, note string) graph.MarkSeq {
	d.record(verb, n.Recall, 1, note)
	d.addMark(graph.Mark{Kind: graph.Noted, Item: n.Recall, Thing: n.Recipient})
	return d.next.Marks
}

type NoticeDecision struct {
	NoticeRef

	Basis string `json:"basis"         jsonschema:"The notice's basis as you saw it. If it reads otherwise now, nothing is approved."`
	Note  string `json:"note,omitzero" jsonschema:"For the log. The recipient does not see it." max:"32768"`
}

// ApproveNotice queues a notice for the workspace's webhook, if it has one. Approving the same again changes nothing.
func (s *Service) ApproveNotice(ctx context.Context, caller Caller, in NoticeDecision) (*RecallNotice, error) {
	return s.changeNotice(ctx, caller, people("approve a notice"), in, in.NoticeRef, func(d *draft, _ *RecallRecord, n *notice) error {
		if in.Basis != n.basisOf(n.content) {
			return FieldErrorf(Conflict, "basis", "This notice has changed since it was shown. Nothing was approved; read it again and decide anew.")
		}
		if n.inForce() == nil {
			n.Approvals = append(n.Approvals, noticeApproval{Content: n.content, Mark: d.noteOn(n, VerbNoticeApproved, in.Note)})
			n.DueAt = d.moment
		}
		return nil
	})
}

type NoticeAddition struct {
	NoticeRef

	Text string `json:"text,omitzero" jsonschema:"A paragraph to follow the pack's wording, in place of any added before. Leave it out to remove that." max:"4096"`
}

// AddToNotice makes the notice a draft again, so that a person reads the words before anyone else does.
func (s *Service) AddToNotice(ctx context.Context, caller Caller, in NoticeAddition) (*RecallNotice, error) {
	return s.changeNotice(ctx, caller, members, in, in.NoticeRef, func(d *draft, record *RecallRecord, n *notice) error {
		if !caller.person && !record.State.Open() {
			return Errorf(Conflict, "This recall is %s, and only a person can change its notices now.", record.State)
		}
		before := d.actOf(n.Addition)
		if err := d.fill(d.ctx); err != nil {
			return err
		}
		if before != nil && !caller.person && !isAgent(before.ByID) {
			return Errorf(Forbidden, "A person has added to this notice, and only a person can replace their words. Ask a reviewer.")
		}
		if before == nil && blank(in.Text) || before != nil && before.Note == in.Text {
			return nil
		}
		if n.Addition = d.noteOn(n, VerbNoticeAddedTo, in.Text); blank(in.Text) {
			n.Addition = 0
		}
		n.content.Addition = n.Addition
		n.lapse()
		return nil
	})
}

// NoticeFile is an approved notice as an email that opens as a draft.
type NoticeFile struct {
	Name, ContentType string
	Content           []byte
}

// DownloadNotice records the first download of an approval, since the recipient may be told from then on.
// If the webhook has been failing, the notice is taken from it, so that they are not told twice.
func (s *Service) DownloadNotice(ctx context.Context, caller Caller, in NoticeRef) (*NoticeFile, error) {
	shown, err := s.changeNotice(ctx, caller, people("download a notice"), in, in, func(d *draft, _ *RecallRecord, n *notice) error {
		approval := n.inForce()
		if approval == nil {
			return Errorf(Conflict, "This notice is a draft. Read it and approve it first.")
		}
		if approval.Failure != "" && !n.DueAt.IsZero() {
			approval.Downloaded = d.noteOn(n, VerbNoticeDownloaded, "The webhook will not be tried again.")
			n.dequeue()
		} else if approval.Downloaded == 0 {
			approval.Downloaded = d.noteOn(n, VerbNoticeDownloaded, "")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return shown.email()
}
