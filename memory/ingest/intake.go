package ingest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/ingest/files"
	"stale/memory/reconcile"
)

// intake stores messages inside one transaction, and collects their jobs.
type intake struct {
	*Service

	workspace string
	urgent    bool
	jobs      []Job
}

const (
	// heavyText is the length from which a text goes to the workers that read files.
	heavyText = 32 << 10
	// maxNesting is how deep mail inside mail is opened.
	maxNesting = 4
)

func (in *intake) take(
	ctx context.Context, message reconcile.MessageRecord, attachments []files.Attachment,
) (Receipt, error) {
	if message.Deleted {
		return in.delete(ctx, message)
	}
	if id, err := in.erasedElsewhere(ctx, message); err != nil || id != "" {
		return Receipt{ID: id, Repeated: true}, err
	}
	var receipts []Receipt
	if strings.TrimSpace(message.Text) != "" || message.ExternalID != "" {
		receipt, err := in.add(ctx, message, nil)
		if receipt.unreadable {
			message.Deleted = true
			return in.delete(ctx, message)
		}
		// What is attached to a message that was edited or deleted since must not come back.
		if err != nil || receipt.late {
			return receipt, err
		}
		receipts = append(receipts, receipt)
	}
	attached, err := in.attach(ctx, message, attachments)
	if err != nil {
		return Receipt{}, err
	}
	var detached []Receipt
	if attachments != nil && message.ExternalID != "" {
		detached, err = in.detach(ctx, message, attachments)
		if err != nil {
			return Receipt{}, err
		}
	}
	receipts = append(receipts, attached...)
	changed := slices.ContainsFunc(slices.Concat(receipts, detached), func(r Receipt) bool { return !r.Repeated })
	return Receipt{ID: receipts[0].ID, Parts: len(receipts), Repeated: !changed}, nil
}

// erasedElsewhere finds the same message as another integration brought it, such as one that this has replaced, if that was erased.
// An id alone may mean other things in other services, so the time must match too.
func (in *intake) erasedElsewhere(ctx context.Context, message reconcile.MessageRecord) (string, error) {
	if !fromConnector(message.Sender.Source, message.ExternalID) || message.SentAt.IsZero() {
		return "", nil
	}
	tombstones, err := in.store.ErasedMessages(ctx, in.workspace, message.SentAt)
	for _, erased := range tombstones {
		if erased.Key != message.Key && erased.Key == digest(erased.Sender, message.ExternalID) {
			return erased.ID, nil
		}
	}
	return "", err
}

// childrenOf returns a message for each attachment, whose key stays the same through edits.
func childrenOf(parent reconcile.MessageRecord, attachments []files.Attachment) []reconcile.MessageRecord {
	children := make([]reconcile.MessageRecord, len(attachments))
	namesakes := map[string]int{}
	for i, file := range attachments {
		child := parent
		child.Text = ""
		child.FileName = cmp.Or(memory.Storable(file.Name, maxName), "attachment")
		child.Parent = parent.Key
		namesakes[child.FileName]++
		child.Key = parent.Key + "/" + digest(child.FileName, fmt.Sprint(namesakes[child.FileName]))
		children[i] = child
	}
	return children
}

// detach deletes what was attached to an earlier revision, and is not among those kept.
func (in *intake) detach(
	ctx context.Context, parent reconcile.MessageRecord, kept []files.Attachment,
) ([]Receipt, error) {
	keys, err := in.store.AttachedKeys(ctx, in.workspace, parent.Key)
	if err != nil {
		return nil, err
	}
	children := childrenOf(parent, kept)
	var receipts []Receipt
	for _, key := range keys {
		if slices.ContainsFunc(children, func(child reconcile.MessageRecord) bool { return child.Key == key }) {
			continue
		}
		latest, err := in.store.LatestMessage(ctx, in.workspace, key)
		if err != nil {
			return nil, err
		}
		// A late copy of the original knows nothing of what an edit attached.
		if latest.Dated() && parent.SaidAt().Before(latest.SaidAt()) {
			continue
		}
		gone := parent
		gone.Key = key
		gone.Parent = parent.Key
		gone.FileName = ""
		gone.Deleted = true
		receipt, err := in.delete(ctx, gone)
		if err != nil {
			return nil, err
		}
		receipts = append(receipts, receipt)
	}
	return receipts, nil
}

func (in *intake) attach(
	ctx context.Context, parent reconcile.MessageRecord, attachments []files.Attachment,
) ([]Receipt, error) {
	receipts := make([]Receipt, len(attachments))
	for i, child := range childrenOf(parent, attachments) {
		var err error
		receipts[i], err = in.add(ctx, child, attachments[i].Data)
		if err != nil {
			return nil, err
		}
	}
	return receipts, nil
}

// delete also reaches what was attached to the message.
func (in *intake) delete(ctx context.Context, message reconcile.MessageRecord) (Receipt, error) {
	message.Text = ""
	receipt, err := in.add(ctx, message, nil)
	if err != nil || receipt.Repeated {
		return receipt, err
	}
	keys, err := in.store.AttachedKeys(ctx, in.workspace, message.Key)
	for i := 0; i < len(keys) && err == nil; i++ {
		child := message
		child.Key = keys[i]
		child.Parent = message.Key
		_, err = in.delete(ctx, child)
	}
	return receipt, err
}

// add stores the next revision of a message, unless the latest says the same or is newer.
func (in *intake) add(ctx context.Context, message reconcile.MessageRecord, file []byte) (Receipt, error) {
	message.ID = memory.NewID("msg")
	message.Revision = 1
	message.Digest = digest(message.Text, fmt.Sprintf("%t %x", message.Deleted, sha256.Sum256(file)))
	for {
		added, err := in.store.AddMessage(ctx, in.workspace, &message, file)
		if err != nil || added {
			in.jobs = append(
				in.jobs,
				Job{in.workspace, message.ID, message.FileName != "" || len(message.Text) > heavyText, in.urgent},
			)
			return Receipt{ID: message.ID}, err
		}
		latest, err := in.store.LatestMessage(ctx, in.workspace, message.Key)
		if err != nil {
			return Receipt{}, err
		}
		if latest.Erased {
			// An edit may still hold the erased words. It counts as a deletion, so that no fact outlives a change that Stale cannot read.
			if !message.Deleted || latest.Deleted {
				edited := !latest.Deleted && message.EditedAt.After(cmp.Or(latest.EditedAt, latest.SentAt))
				return Receipt{ID: latest.ID, Repeated: true, late: true, unreadable: edited}, nil
			}
			message.Erased = true
			message.Revision = latest.Revision + 1
			message.Digest = ""
			message.ExternalID = ""
			message.Author = ""
			message.URL = ""
			message.FileName = ""
			continue
		}
		if late := comesLate(&message, latest); late || repeats(&message, latest) {
			return Receipt{ID: latest.ID, Repeated: true, late: late}, nil
		}
		message.Revision = latest.Revision + 1
	}
}

// repeats reports whether a delivery adds nothing to the latest revision. A later deletion from another source
// does add something: an outsider who emptied the message could only ask for its facts to be retracted.
func repeats(message, latest *reconcile.MessageRecord) bool {
	if message.Deleted && message.SourceID != latest.SourceID && message.EditedAt.After(changedAt(latest)) {
		return false
	}
	return message.Digest == latest.Digest
}

// comesLate reports whether a delivery is known to be older than the latest revision.
func comesLate(message, latest *reconcile.MessageRecord) bool {
	edit := !message.EditedAt.IsZero()
	edited := !latest.EditedAt.IsZero()
	switch {
	case !message.SaidAt().Before(changedAt(latest)):
		return false
	case message.Deleted:
		return edit && edited
	case latest.Deleted:
		return true
	case edit && !edited && latest.Revision == 1:
		// An edit follows its original, though that may be dated by its arrival.
		return false
	default:
		return latest.Dated()
	}
}

// changedAt orders the revisions of a message. A deletion with no time of its own happened when it arrived.
func changedAt(message *reconcile.MessageRecord) time.Time {
	if message.Deleted && message.EditedAt.IsZero() {
		return message.ReceivedAt
	}
	return message.SaidAt()
}

const (
	maxName = 255
	maxURL  = 8192
)
