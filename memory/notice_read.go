package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/recall"
)

// NoticeLine is a notice by ids alone.
type NoticeLine struct {
	Recipient string `json:"recipient"`
	// Units holds the held units that reached the recipient.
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
	// Approved is set while an approval is in force, and Failure while the webhook has not accepted it.
	Approved *Act   `json:"approved,omitzero"`
	Failure  string `json:"failure,omitzero"`
}

type RecallNotice struct {
	NoticeRow

	// Wording is the whole notice. Its body ends with the note of Addition, if there is one.
	Wording  recall.Wording `json:"wording"`
	Addition *Addition      `json:"addition,omitzero"`
	// Basis stands for the units and the wording. An approval carries it.
	Basis string `json:"basis"`
	// Webhook says that the workspace has one for notices, and Queued that this one waits for it.
	Webhook bool `json:"webhook"`
	Queued  bool `json:"queued"`
	// Approvals holds every one that was given, newest first.
	Approvals []*NoticeApproval `json:"approvals"`

	Recall *Recall `json:"-"`
}

// Addition is a paragraph that someone added to the pack's wording. It is the Note.
type Addition struct {
	*Act

	ByAgent bool `json:"by_agent"`
}

// NoticeApproval is a notice as it was approved, and what became of that.
type NoticeApproval struct {
	Units      []string       `json:"units"`
	Wording    recall.Wording `json:"wording"`
	State      NoticeState    `json:"state"`
	InForce    bool           `json:"in_force"`
	Approved   *Act           `json:"approved"`
	Sent       *Act           `json:"sent,omitzero"`
	Downloaded *Act           `json:"downloaded,omitzero"`
}

type NoticeQuery struct {
	Page

	ID    string      `json:"id"`
	State NoticeState `json:"state,omitzero" jsonschema:"Only the notices in this state."`
}

// NoticeList is empty while its recall is running.
type NoticeList struct {
	Listing

	Notices []*NoticeRow `json:"notices"`
	// Counts has every notice under its state, whichever were asked for.
	Counts      map[NoticeState]int `json:"counts"`
	RecallState RecallState         `json:"recall_state"`

	Recall *Recall `json:"-"`
}

// readNotices is readRecall with the recall's notices. It has none while it is running.
func readNotices[T any](ctx context.Context, s *Service, caller Caller, input any, id string, answer func(recallReading, []*notice) (*T, error)) (*T, error) {
	if err := admit(caller, anyone, input); err != nil {
		return nil, err
	}
	stored, err := s.ledger.Notices(ctx, caller.WorkspaceID, id, 0)
	if err != nil {
		return nil, err
	}
	return readRecall(ctx, s, caller, input, id, func(r recallReading) (*T, error) {
		if r.record.State == RecallRunning {
			return answer(r, nil)
		}
		return answer(r, slices.DeleteFunc(noticesOf(r.record, r.file.Deliveries, stored), func(n *notice) bool { return !n.listed() }))
	})
}

func byRecipient(n *notice) int64 { return int64(n.Recipient) }

// RecallNotices lists a notice for each recipient that a held unit reached, and each who was told and is no longer reached.
func (s *Service) RecallNotices(ctx context.Context, caller Caller, in NoticeQuery) (*NoticeList, error) {
	return readNotices(ctx, s, caller, in, in.ID, func(r recallReading, notices []*notice) (*NoticeList, error) {
		window, err := in.window()
		if err != nil {
			return nil, err
		}
		list := &NoticeList{Counts: map[NoticeState]int{}, RecallState: r.record.State, Recall: r.shown()}
		notices = slices.DeleteFunc(notices, func(n *notice) bool {
			state := n.state()
			list.Counts[state]++
			return in.State != "" && in.State != state
		})
		notices, list.Listing = pageOf(window, notices, byRecipient)
		list.Notices = lists.Map(notices, func(n *notice) *NoticeRow { return r.fillNoticeRow(&NoticeRow{}, n) })
		return list, nil
	})
}

type NoticeRef struct {
	ID          string `json:"id"`
	RecipientID string `json:"recipient_id" jsonschema:"A recipient that a held unit reached."`
}

func (s *Service) RecallNotice(ctx context.Context, caller Caller, in NoticeRef) (*RecallNotice, error) {
	shown, err := readNotices(ctx, s, caller, in, in.ID, func(r recallReading, notices []*notice) (*RecallNotice, error) {
		if r.record.State == RecallRunning {
			return nil, r.record.unjudged()
		}
		recipient := r.FindThing(in.RecipientID)
		at := slices.IndexFunc(notices, func(n *notice) bool { return n.Recipient == recipient })
		if at < 0 {
			return nil, noNotice(NotFound, in.RecipientID)
		}
		shown := r.notice(r.record, notices[at])
		shown.Recall = r.shown()
		return shown, nil
	})
	if err == nil {
		shown.Webhook, err = s.ledger.HasWebhookFor(ctx, caller.WorkspaceID, TopicNotice)
	}
	return shown, err
}

func noNotice(code Code, recipientID string) error {
	return FieldErrorf(code, "recipient_id", "No unit that this recall holds reached %.80q, so there is no notice for them. List the notices to see who has one.", recipientID)
}

func (r *reading) noticeLine(n *notice) NoticeLine {
	return NoticeLine{Recipient: r.thingID(n.Recipient), Units: lists.Map(n.content.Units, r.thingID), State: n.state()}
}

func (r *reading) fillNoticeRow(row *NoticeRow, n *notice) *NoticeRow {
	row.NoticeLine = r.noticeLine(n)
	row.Changed = row.State == NoticeDraft && len(n.Approvals) > 0
	r.withThingText(n.Recipient, func(t ThingText) { row.Name, row.Email = nameOr(t, row.Recipient), t.Email })
	if approval := n.inForce(); approval != nil {
		if row.Approved = r.actOf(approval.Mark); !n.DueAt.IsZero() {
			row.Failure = approval.Failure
		}
	}
	return row
}

// nameOr returns a thing's name on one line, so that it cannot pose as another line of a notice.
func nameOr(t ThingText, id string) string {
	if blank(t.Name) {
		return id
	}
	return strings.Join(strings.Fields(t.Name), " ")
}

// actOf returns nil for no mark.
func (r *reading) actOf(m graph.MarkSeq) *Act {
	if m == 0 {
		return nil
	}
	return r.act(r.Mark(m))
}

func (r *reading) notice(record *RecallRecord, n *notice) *RecallNotice {
	shown := &RecallNotice{Queued: !n.DueAt.IsZero() && n.inForce() != nil, Recall: r.recall(record)}
	r.fillNoticeRow(&shown.NoticeRow, n)
	if n.reached() {
		shown.Basis = n.basisOf(n.content)
		r.word(&shown.Wording, record, n.Recipient, n.content)
	}
	if added := r.actOf(n.content.Addition); added != nil {
		shown.Addition = &Addition{added, isAgent(added.ByID)}
	}
	for i, a := range slices.Backward(n.Approvals) {
		approval := &NoticeApproval{
			Units: lists.Map(a.Content.Units, r.thingID), State: a.state(), InForce: n.inForce() == &n.Approvals[i],
			Approved: r.actOf(a.Mark), Sent: r.actOf(a.Sent), Downloaded: r.actOf(a.Downloaded),
		}
		r.word(&approval.Wording, record, n.Recipient, a.Content)
		shown.Approvals = append(shown.Approvals, approval)
	}
	return shown
}

// word fills in the pack's notice once the reading is filled.
func (r *reading) word(into *recall.Wording, record *RecallRecord, recipient graph.ThingSeq, content noticeContent) {
	name, lines := r.thingID(recipient), lists.Map(content.Units, r.thingID)
	r.withThingText(recipient, func(t ThingText) { name = nameOr(t, name) })
	for i, unit := range content.Units {
		r.withThingText(unit, func(t ThingText) {
			if name := nameOr(t, lines[i]); name != lines[i] {
				lines[i] = name + " (" + lines[i] + ")"
			}
			lines[i] = "- " + lines[i]
		})
	}
	r.withMarkText(content.Reason, func(t MarkText) {
		*into = record.Pack.Notice.Fill(name, strings.Join(lines, "\n"), cmp.Or(t.Note, ErasedText), record.ID)
	})
	if content.Addition != 0 {
		r.withMarkText(content.Addition, func(t MarkText) {
			into.Body = strings.TrimRight(into.Body, "\n") + "\n\n" + cmp.Or(t.Note, ErasedText) + "\n"
		})
	}
}
