package recall

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/recall/policy"
)

// The subject of these is a recall's id.
const (
	VerbNoticeAddedTo    memory.Verb = "recall.notice_added_to"
	VerbNoticeApproved   memory.Verb = "recall.notice_approved"
	VerbNoticeDismissed  memory.Verb = "recall.notice_dismissed"
	VerbNoticeSent       memory.Verb = "recall.notice_sent"
	VerbNoticeDownloaded memory.Verb = "recall.notice_downloaded"
)

// changeNotice decides on a notice whose findings are current, and saves it with the entry, if decide records one.
func (s *Service) changeNotice(
	ctx context.Context, caller memory.Caller, who memory.Permission, input any, ref NoticeRef,
	decide func(*engine.Tx, *Record, *notice) error,
) (*Notice, error) {
	op := engine.Op{Who: who, Input: input}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*Notice], error) {
		record, err := s.lockRecall(tx, ref.ID, "")
		if err != nil {
			return nil, err
		}
		file, err := s.currentFindings(tx, record)
		if err != nil {
			return nil, err
		}
		n, err := s.findNotice(tx, record, record.deliveries(file), tx.FindThing(ref.RecipientID))
		if err != nil {
			return nil, err
		}
		if !n.reached() {
			return nil, noNotice(memory.Forbidden, ref.RecipientID)
		}
		routes, err := s.routesOf(tx, n)
		if err != nil {
			return nil, err
		}
		if err := decide(tx, record, n); err != nil {
			return nil, err
		}
		if !routes.Any() {
			n.dequeue()
		}
		s.saveNotice(tx, n)
		return func(v *engine.View) *Notice {
			shown := showNotice(v, record, n)
			shown.NoticeRoutes = routes
			return shown
		}, nil
	})
}

func (s *Service) saveNotice(tx *engine.Tx, n *notice) {
	tx.OnCommit(func(ctx context.Context) error { return s.store.SaveNotice(ctx, &n.NoticeRecord) })
}

// findNotice returns one that is not reached for a recipient who has none.
func (s *Service) findNotice(
	tx *engine.Tx, record *Record, deliveries []policy.Delivery, recipient graph.ThingSeq,
) (*notice, error) {
	if recipient == 0 {
		return &notice{}, nil
	}
	stored, err := s.store.Notices(tx.Ctx, record.Workspace, record.ID, recipient)
	deliveries = slices.DeleteFunc(
		slices.Clone(deliveries), func(other policy.Delivery) bool { return other.Recipient != recipient },
	)
	return append(noticesOf(tx.View, record, deliveries, stored), &notice{})[0], err
}

// noteOn is addNote for an entry about one recipient's notice.
func noteOn(tx *engine.Tx, n *notice, verb memory.Verb, note string) graph.MarkSeq {
	return addNoteOn(tx, verb, n.Recall, n.Recipient, note)
}

type NoticeDecision struct {
	NoticeRef

	Basis string `json:"basis"         jsonschema:"The notice's basis as you saw it. If it reads otherwise now, nothing is approved."`
	Note  string `json:"note,omitzero" jsonschema:"For the log. The recipient does not see it." max:"32768"`
}

// ApproveNotice queues a notice, if it has a route. Approving the same again changes nothing.
func (s *Service) ApproveNotice(ctx context.Context, caller memory.Caller, in NoticeDecision) (*Notice, error) {
	return s.changeNotice(
		ctx, caller, memory.People("approve a notice"), in, in.NoticeRef,
		func(tx *engine.Tx, _ *Record, n *notice) error {
			if err := n.requireBasis(in.Basis, "approved"); err != nil {
				return err
			}
			if n.inForce() == nil {
				n.Approvals = append(
					n.Approvals, noticeApproval{Content: n.content, Mark: noteOn(tx, n, VerbNoticeApproved, in.Note)},
				)
				n.DueAt = tx.Now
				n.Dismissal = nil
			}
			return nil
		},
	)
}

func (n *notice) requireBasis(basis, done string) error {
	if basis == n.basisOf(n.content) {
		return nil
	}
	const format = "This notice has changed since it was shown. Nothing was %s; read it again and decide anew."
	return memory.FieldErrorf(memory.Conflict, "basis", format, done)
}

type NoticeDismissal struct {
	NoticeRef

	Basis string `json:"basis" jsonschema:"The notice's basis as you saw it. If it reads otherwise now, nothing is dismissed."`
	Note  string `json:"note"  jsonschema:"Why they need no notice." max:"32768"`
}

// DismissNotice sets a draft aside. It can still be approved, and is a draft again if its units or wording change.
func (s *Service) DismissNotice(ctx context.Context, caller memory.Caller, in NoticeDismissal) (*Notice, error) {
	dismiss := func(tx *engine.Tx, _ *Record, n *notice) error {
		if err := n.requireBasis(in.Basis, "dismissed"); err != nil {
			return err
		}
		if n.inForce() != nil {
			return memory.Errorf(memory.Conflict, "This notice is approved, and only a draft can be dismissed.")
		}
		if !n.dismissed() {
			n.Dismissal = &noticeDismissal{Content: n.content, Mark: noteOn(tx, n, VerbNoticeDismissed, in.Note)}
		}
		return nil
	}
	return s.changeNotice(ctx, caller, memory.People("dismiss a notice"), in, in.NoticeRef, dismiss)
}

type NoticeAddition struct {
	NoticeRef

	Text string `json:"text,omitzero" jsonschema:"A paragraph to follow the pack's wording, in place of any added before. Leave it out to remove that." max:"4096"`
}

// AddToNotice makes the notice a draft again, so that a person reads the words before anyone else does.
func (s *Service) AddToNotice(ctx context.Context, caller memory.Caller, in NoticeAddition) (*Notice, error) {
	return s.changeNotice(
		ctx, caller, memory.Members, in, in.NoticeRef,
		func(tx *engine.Tx, record *Record, n *notice) error {
			if !caller.IsPerson() && !record.State.Open() {
				return memory.Errorf(
					memory.Conflict, "This recall is %s, and only a person can change its notices now.", record.State,
				)
			}
			before := actOf(tx.View, n.Addition)
			if err := tx.FetchTexts(tx.Ctx); err != nil {
				return err
			}
			if before != nil && !caller.IsPerson() && !memory.IsAgentID(before.ByID) {
				return memory.Errorf(
					memory.Forbidden,
					"A person has added to this notice, and only a person can replace their words. Ask a reviewer.",
				)
			}
			if before == nil && memory.IsBlank(in.Text) || before != nil && before.Note == in.Text {
				return nil
			}
			n.Addition = noteOn(tx, n, VerbNoticeAddedTo, in.Text)
			if memory.IsBlank(in.Text) {
				n.Addition = 0
			}
			n.content.Addition = n.Addition
			n.lapse()
			return nil
		},
	)
}

// NoticeFile is an approved notice as an email that opens as a draft.
type NoticeFile struct {
	Name, ContentType string
	Content           []byte
}

// DownloadNotice records the first download of an approval, since the recipient may be told from then on.
// If sending has been failing, that stops, so that they are not told twice.
func (s *Service) DownloadNotice(ctx context.Context, caller memory.Caller, in NoticeRef) (*NoticeFile, error) {
	shown, err := s.changeNotice(
		ctx, caller, memory.People("download a notice"), in, in,
		func(tx *engine.Tx, _ *Record, n *notice) error {
			approval := n.inForce()
			if approval == nil {
				return memory.Errorf(memory.Conflict, "This notice is a draft. Read it and approve it first.")
			}
			if approval.Failure != "" && !n.DueAt.IsZero() {
				approval.Downloaded = noteOn(tx, n, VerbNoticeDownloaded, "Stale will not try to send it again.")
				n.dequeue()
			} else if approval.Downloaded == 0 {
				approval.Downloaded = noteOn(tx, n, VerbNoticeDownloaded, "")
			}
			return nil
		},
	)
	if err != nil {
		return nil, err
	}
	return shown.email()
}
