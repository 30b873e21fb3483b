package ingest

import (
	"context"
	"strings"

	"stale/memory"
	"stale/memory/ingest/claims"
	"stale/memory/ingest/files"
	"stale/memory/reconcile"
)

// maxNamesakes is how many earlier uploads of the same name a file is compared with.
const maxNamesakes = 10

// isUpload reports whether a message is a file that came with no id, and not inside a mail.
func isUpload(message *reconcile.MessageRecord) bool {
	return message.ExternalID == "" && message.Revision == 1 && strings.Count(message.Key, "/") == 1
}

// earlierVersion returns the upload that a file is a new version of, or nil. It has the same name and the same source,
// and is about the same things.
func (s *Service) earlierVersion(
	ctx context.Context, workspace string, message *reconcile.MessageRecord, document files.Document,
) (*reconcile.MessageRecord, error) {
	if !isUpload(message) || !document.HasVersions {
		return nil, nil
	}
	namesakes, err := s.store.EarlierUploads(ctx, workspace, message, maxNamesakes)
	for _, earlier := range namesakes {
		if !message.SaidAt().Before(earlier.SaidAt()) && claims.SameDocument(wordsOf(earlier), wordsOf(message)) {
			return earlier, nil
		}
	}
	return nil, err
}

// Difference is what a revision of a message changed. Each list is cut to a page.
type Difference struct {
	// Earlier is the id of the revision before.
	Earlier        string
	Changed        []Rewording
	Added, Removed []string
	// Unchanged counts the claims that both have, and More the changes that are not listed.
	Unchanged, More int
}

type Rewording struct{ Before, After string }

// difference compares a revision's claims with those of the one before. It is nil until the revision is done.
func (s *Service) difference(
	ctx context.Context, workspace string, message *reconcile.MessageRecord, now []reconcile.ClaimRecord,
) (*Difference, error) {
	if message.Revision == 1 || message.State != reconcile.MessageDone || message.Deleted || message.Erased {
		return nil, nil
	}
	earlier, err := s.store.MessageRevision(ctx, workspace, message.Key, message.Revision-1)
	if err != nil || earlier == nil {
		return nil, err
	}
	before, err := s.store.MessageClaims(ctx, workspace, earlier.ID, 0, earlier.ClaimsFound)
	d := differenceOf(before, now)
	d.Earlier = earlier.ID
	return d, err
}

func differenceOf(before, now []reconcile.ClaimRecord) *Difference {
	d := &Difference{}
	saidNow := map[string]bool{}
	for _, claim := range now {
		saidNow[claim.Content] = true
	}
	saidBefore := map[string]bool{}
	// dropped holds, by topic, what is no longer said.
	dropped := map[string]string{}
	for _, claim := range before {
		saidBefore[claim.Content] = true
		if !saidNow[claim.Content] {
			dropped[claims.Topic(claim.Content)] = claim.Content
		}
	}
	reworded := map[string]bool{}
	for _, claim := range now {
		if saidBefore[claim.Content] {
			d.Unchanged++
			continue
		}
		was := dropped[claims.Topic(claim.Content)]
		if was == "" || reworded[was] {
			d.Added = appendShown(d, d.Added, claim.Content)
			continue
		}
		reworded[was] = true
		d.Changed = appendShown(d, d.Changed, Rewording{was, claim.Content})
	}
	for _, claim := range before {
		if !saidNow[claim.Content] && !reworded[claim.Content] {
			d.Removed = appendShown(d, d.Removed, claim.Content)
		}
	}
	return d
}

func appendShown[T any](d *Difference, list []T, item T) []T {
	if len(list) == memory.DefaultLimit {
		d.More++
		return list
	}
	return append(list, item)
}
