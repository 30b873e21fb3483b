package recall

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

// NoticeLine is a notice by ids alone.
type NoticeLine struct {
	Recipient string `json:"recipient"`
	// Units holds what the notice names: held units, and anything held that reached the recipient outside one.
	Units []string    `json:"units"`
	State NoticeState `json:"state"`
}

// NoticeRow is a notice in a list.
type NoticeRow struct {
	NoticeLine

	Name  string `json:"name"`
	Email string `json:"email,omitzero"`
	// Changed marks a draft that was approved when it read otherwise.
	Changed bool `json:"changed,omitzero"`
	// Approved is set while an approval is in force, and Failure while sending it fails.
	Approved *memory.Act `json:"approved,omitzero"`
	Failure  string      `json:"failure,omitzero"`
	// Dismissed is set while the notice is dismissed.
	Dismissed *memory.Act `json:"dismissed,omitzero"`
}

type Notice struct {
	NoticeRow
	NoticeRoutes

	// Wording is the whole notice. Its body ends with the note of Addition, if there is one.
	Wording  policy.Wording `json:"wording"`
	Addition *Addition      `json:"addition,omitzero"`
	// Basis stands for the units and the wording. An approval carries it.
	Basis string `json:"basis"`
	// Queued says that it waits to be sent.
	Queued bool `json:"queued"`
	// Approvals holds every one that was given, newest first.
	Approvals []*NoticeApproval `json:"approvals"`

	Recall *Recall `json:"-"`
}

// Addition is a paragraph that someone added to the pack's wording. It is the Note.
type Addition struct {
	*memory.Act

	ByAgent bool `json:"by_agent"`
}

// NoticeApproval is a notice as it was approved, and what became of that.
type NoticeApproval struct {
	// Email is the recipient's address at the time.
	Email      string         `json:"email,omitzero"`
	Units      []string       `json:"units"`
	Wording    policy.Wording `json:"wording"`
	State      NoticeState    `json:"state"`
	InForce    bool           `json:"in_force"`
	Approved   *memory.Act    `json:"approved"`
	Sent       *memory.Act    `json:"sent,omitzero"`
	Downloaded *memory.Act    `json:"downloaded,omitzero"`
}

type NoticeQuery struct {
	memory.Page

	ID    string      `json:"id"`
	State NoticeState `json:"state,omitzero" jsonschema:"Only the notices in this state."`
}

// NoticeList is empty while its recall is running.
type NoticeList struct {
	memory.Listing

	Notices []*NoticeRow `json:"notices"`
	// Counts has every notice under its state, whichever were asked for.
	Counts      map[NoticeState]int `json:"counts"`
	RecallState State               `json:"recall_state"`

	Recall *Recall `json:"-"`
}

// ReadWithNotices is Read for an answer that needs the recall's notices. A running recall has none.
func ReadWithNotices[T any](
	ctx context.Context, s *Service, caller memory.Caller, input any, id string, answer func(View) (*T, error),
) (*T, error) {
	if err := memory.Authorize(caller, memory.Viewers, input); err != nil {
		return nil, err
	}
	stored, err := s.store.Notices(ctx, caller.WorkspaceID, id, 0)
	if err != nil {
		return nil, err
	}
	return Read(ctx, s, caller, input, id, func(r View) (*T, error) {
		if r.Record.State != Running {
			r.notices = noticesOf(r.View, r.Record, r.Record.deliveries(r.File), stored)
		}
		return answer(r)
	})
}

// listedNotices leaves out a recipient who is no longer reached, and to whom nothing can have gone.
func (r View) listedNotices() []*notice {
	return slices.DeleteFunc(slices.Clone(r.notices), func(n *notice) bool { return !n.reached() && !n.mayHaveGone() })
}

// NoticeCount counts the recipients who have a notice, or had one that was approved. ShowNotice numbers them from 0.
func (r View) NoticeCount() int { return len(r.notices) }

func (r View) ShowNotice(index int) *Notice { return showNotice(r.View, r.Record, r.notices[index]) }

func byRecipient(n *notice) int64 { return int64(n.Recipient) }

// Notices lists a notice for each recipient that something held reached, and each who was told and is no longer reached.
func (s *Service) Notices(ctx context.Context, caller memory.Caller, in NoticeQuery) (*NoticeList, error) {
	return ReadWithNotices(ctx, s, caller, in, in.ID, func(r View) (*NoticeList, error) {
		notices := r.listedNotices()
		window, err := paging.WindowOf(in.Page)
		if err != nil {
			return nil, err
		}
		list := &NoticeList{Counts: map[NoticeState]int{}, RecallState: r.Record.State, Recall: r.shown()}
		notices = slices.DeleteFunc(notices, func(n *notice) bool {
			state := n.state()
			list.Counts[state]++
			return in.State != "" && in.State != state
		})
		notices, list.Listing = paging.Cut(window, notices, byRecipient)
		list.Notices = lists.Map(notices, func(n *notice) *NoticeRow { return fillNoticeRow(r.View, &NoticeRow{}, n) })
		return list, nil
	})
}

type NoticeRef struct {
	ID          string `json:"id"`
	RecipientID string `json:"recipient_id" jsonschema:"A recipient that something held reached."`
}

func (s *Service) Notice(ctx context.Context, caller memory.Caller, in NoticeRef) (*Notice, error) {
	shown, err := ReadWithNotices(ctx, s, caller, in, in.ID, func(r View) (*Notice, error) {
		notices := r.listedNotices()
		if r.Record.State == Running {
			return nil, r.Record.RequireFindings()
		}
		recipient := r.FindThing(in.RecipientID)
		at := slices.IndexFunc(notices, func(n *notice) bool { return n.Recipient == recipient })
		if at < 0 {
			return nil, noNotice(memory.NotFound, in.RecipientID)
		}
		shown := showNotice(r.View, r.Record, notices[at])
		shown.Recall = r.shown()
		return shown, nil
	})
	if err == nil {
		shown.NoticeRoutes, err = s.routesTo(ctx, caller.WorkspaceID, shown.Email)
	}
	return shown, err
}

func noNotice(code memory.Code, recipientID string) error {
	return memory.FieldErrorf(
		code, "recipient_id",
		"Nothing that this recall holds reached %.80q, so there is no notice for them. List the notices to see who has one.",
		recipientID,
	)
}

func noticeLine(v *engine.View, n *notice) NoticeLine {
	return NoticeLine{Recipient: v.ThingID(n.Recipient), Units: lists.Map(n.content.Units, v.ThingID), State: n.state()}
}

func fillNoticeRow(v *engine.View, row *NoticeRow, n *notice) *NoticeRow {
	row.NoticeLine = noticeLine(v, n)
	row.Changed = row.State == NoticeDraft && len(n.Approvals) > 0
	v.WithThingText(n.Recipient, func(t memory.ThingText) {
		row.Name = nameOr(t, row.Recipient)
		row.Email = t.Email
	})
	if row.State == NoticeDismissed {
		row.Dismissed = actOf(v, n.Dismissal.Mark)
	}
	if approval := n.inForce(); approval != nil {
		row.Approved = actOf(v, approval.Mark)
		if !n.DueAt.IsZero() {
			row.Failure = approval.Failure
		}
	}
	return row
}

// nameOr returns a thing's name on one line, so that it cannot pose as another line of a notice.
func nameOr(t memory.ThingText, id string) string {
	if memory.IsBlank(t.Name) {
		return id
	}
	return strings.Join(strings.Fields(t.Name), " ")
}

// actOf returns nil for no mark.
func actOf(v *engine.View, m graph.MarkSeq) *memory.Act {
	if m == 0 {
		return nil
	}
	return v.ShowAct(v.Mark(m))
}

func showNotice(v *engine.View, record *Record, n *notice) *Notice {
	shown := &Notice{Queued: !n.DueAt.IsZero() && n.inForce() != nil, Recall: showRecall(v, record)}
	fillNoticeRow(v, &shown.NoticeRow, n)
	if n.reached() {
		shown.Basis = n.basisOf(n.content)
		fillWording(v, &shown.Wording, record, n.Recipient, n.content)
	}
	if added := actOf(v, n.content.Addition); added != nil {
		shown.Addition = &Addition{added, memory.IsAgentID(added.ByID)}
	}
	for i, a := range slices.Backward(n.Approvals) {
		approval := &NoticeApproval{
			Units: lists.Map(a.Content.Units, v.ThingID), State: a.state(), InForce: n.inForce() == &n.Approvals[i],
			Approved: actOf(v, a.Mark), Sent: actOf(v, a.Sent), Downloaded: actOf(v, a.Downloaded),
		}
		withTextIn(v, a.Content, n.Recipient, func(t memory.ThingText) { approval.Email = t.Email })
		fillWording(v, &approval.Wording, record, n.Recipient, a.Content)
		shown.Approvals = append(shown.Approvals, approval)
	}
	return shown
}

// withTextIn asks for a thing's text as it stood in one wording of a notice.
func withTextIn(v *engine.View, content noticeContent, s graph.ThingSeq, use func(memory.ThingText)) {
	v.WithThingRecordText(v.ThingAsOf(s, content.Edited).Seq, use)
}

// fillWording fills in the pack's notice when the view's texts are fetched.
func fillWording(
	v *engine.View, into *policy.Wording, record *Record, recipient graph.ThingSeq, content noticeContent,
) {
	name := v.ThingID(recipient)
	lines := lists.Map(content.Units, v.ThingID)
	withTextIn(v, content, recipient, func(t memory.ThingText) { name = nameOr(t, name) })
	for i, unit := range content.Units {
		withTextIn(v, content, unit, func(t memory.ThingText) {
			if name := nameOr(t, lines[i]); name != lines[i] {
				lines[i] = name + " (" + lines[i] + ")"
			}
			lines[i] = "- " + lines[i]
		})
	}
	v.WithMarkText(content.Reason, func(t memory.MarkText) {
		*into = record.Pack.Notice.Fill(name, strings.Join(lines, "\n"), cmp.Or(t.Note, memory.ErasedText), record.ID)
	})
	if content.Addition != 0 {
		v.WithMarkText(content.Addition, func(t memory.MarkText) {
			into.Body = strings.TrimRight(into.Body, "\n") + "\n\n" + cmp.Or(t.Note, memory.ErasedText) + "\n"
		})
	}
}
