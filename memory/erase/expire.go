package erase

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
)

// ExpiryStore is what erasing old text needs of Postgres.
type ExpiryStore interface {
	// ExpiringWorkspaces returns those whose settings limit how long text is kept.
	ExpiringWorkspaces(ctx context.Context) ([]string, error)
	// FactsHeardSince returns the facts that the messages received since then have stated.
	FactsHeardSince(ctx context.Context, workspace string, since time.Time) ([]graph.Seq, error)
	// ItemsWithText returns, oldest first, some review items that were opened after a mark and still have their text.
	ItemsWithText(ctx context.Context, workspace string, after graph.MarkSeq, limit int) ([]memory.ItemRecord, error)
	// OldFamilies returns the messages whose every revision and attachment came before a time, and that neither wait
	// nor have a review item that does. If among is not nil, it returns only those.
	OldFamilies(ctx context.Context, workspace string, before time.Time, among []string) ([]Family, error)
}

// Family is a message with its revisions and attachments, and the facts that it stated.
type Family struct {
	Key   string
	Facts []graph.Seq
}

// These bound one entry, and so the time for which other writes wait.
const (
	recordsPerEntry  = 200
	familiesPerEntry = 2000
)

// versionsPerRound keeps short the run of entries that each erasure must look through for new uses.
const versionsPerRound = 50_000

// errOutdated ends a sweep whose setting has changed under it. The next one goes by the new setting.
var errOutdated = errors.New("the setting has changed")

// sweep is one pass over a workspace's old text.
type sweep struct {
	*Service

	caller memory.Caller
	days   int
	before time.Time
	erased bool
}

// Expire erases, in every workspace, the text that has gone unused for longer than its settings keep it.
func (s *Service) Expire(ctx context.Context) error {
	workspaces, err := s.store.ExpiringWorkspaces(ctx)
	for _, workspace := range workspaces {
		err = errors.Join(err, s.expireIn(ctx, workspace))
	}
	return err
}

func (s *Service) expireIn(ctx context.Context, workspace string) error {
	caller := memory.Caller{Actor: memory.Retention(), WorkspaceID: workspace}
	settings, err := s.engine.ReadSettings(ctx, caller)
	if err != nil || settings.KeepTextDays == 0 {
		return err
	}
	days := settings.KeepTextDays
	w := &sweep{Service: s, caller: caller, days: days, before: s.engine.Now().AddDate(0, 0, -days)}
	// A review item goes once its fact has gone, and a message once both have.
	for _, step := range []func(context.Context) error{w.versions, w.items, w.messages} {
		if err = step(ctx); err != nil {
			break
		}
	}
	if errors.Is(err, errOutdated) {
		err = nil
	}
	if w.erased {
		err = errors.Join(err, s.finishErasures(ctx, workspace))
	}
	return err
}

// erase writes one erasure, of whatever choose adds to the plan under the workspace's lock.
func (w *sweep) erase(ctx context.Context, choose func(*engine.Tx, *erasurePlan) error) error {
	return engine.Commit(ctx, w.engine, w.caller, func(tx *engine.Tx) error {
		if tx.Settings.KeepTextDays != w.days {
			return errOutdated
		}
		plan := &erasurePlan{Scope: &Scope{verb: memory.VerbTextExpired}, Copies: Copies{Expired: true}}
		if err := choose(tx, plan); err != nil {
			return err
		}
		count := len(plan.Versions) + len(plan.Items) + len(plan.Families)
		if count == 0 {
			return nil
		}
		for _, version := range plan.Versions {
			if tx.Current(version) {
				tx.AddMark(graph.Mark{Kind: graph.Outlived, Version: version})
			}
		}
		plan.inRuns.Records, plan.inRuns.Actions = tracedAmong(tx.View, plan.Versions)
		reason := fmt.Sprintf("Unused for %d days, which is as long as this workspace keeps text.", w.days)
		w.writeErasure(tx, plan, reason)
		tx.Record(plan.verb, "", count, reason)
		w.erased = true
		return nil
	})
}

// versions goes newest first, so that nothing is left stale between two entries.
func (w *sweep) versions(ctx context.Context) error {
	for {
		if more, err := w.someVersions(ctx); err != nil || !more {
			return err
		}
	}
}

func (w *sweep) someVersions(ctx context.Context) (more bool, err error) {
	heard, err := w.store.FactsHeardSince(ctx, w.caller.WorkspaceID, w.before)
	if err != nil {
		return false, err
	}
	var revision int64
	unused, err := engine.Read(ctx, w.engine, w.caller, func(v *engine.View) ([]graph.Seq, error) {
		revision = v.Revision()
		// What a run was exposed to is in Stale's own words, and can never be taken back.
		isExposure := func(s graph.Seq) bool { return v.Traced(s) && memory.IsExposureID(v.ID(s)) }
		return v.Unused(w.before.UnixMicro(), heard, isExposure), nil
	})
	if err != nil {
		return false, err
	}
	for some := range slices.Chunk(lists.First(unused, versionsPerRound), recordsPerEntry) {
		err := w.erase(ctx, func(tx *engine.Tx, plan *erasurePlan) error {
			plan.Versions = lists.SortedSet(tx.StillUnused(some, revision))
			return nil
		})
		if err != nil {
			return false, err
		}
	}
	return len(unused) > versionsPerRound, nil
}

func (w *sweep) items(ctx context.Context) error {
	for after, more := graph.MarkSeq(0), true; more; {
		last := after
		err := w.erase(ctx, func(tx *engine.Tx, plan *erasurePlan) error {
			items, err := w.store.ItemsWithText(tx.Ctx, w.caller.WorkspaceID, after, recordsPerEntry)
			more = len(items) == recordsPerEntry
			for _, item := range items {
				last = item.Opened
				more = more && w.isOld(tx.View, item.Opened)
				if w.isUnused(tx.View, item) {
					plan.Items = append(plan.Items, item)
				}
			}
			return err
		})
		if err != nil {
			return err
		}
		after = last
	}
	return nil
}

func (w *sweep) isOld(v *engine.View, m graph.MarkSeq) bool {
	return v.Mark(m).At < w.before.UnixMicro()
}

// isUnused spares a dispute, which only a person may end.
func (w *sweep) isUnused(v *engine.View, item memory.ItemRecord) bool {
	disputing := item.Status == memory.ItemPending && item.Disputes()
	return w.isOld(v, max(item.Opened, item.Closed)) && !disputing && (item.Result == 0 || v.Erased(item.Result))
}

// messages keeps one as long as any fact that it stated, since an edit or a deletion of it must still reach that fact.
func (w *sweep) messages(ctx context.Context) error {
	old, err := w.store.OldFamilies(ctx, w.caller.WorkspaceID, w.before, nil)
	if err != nil {
		return err
	}
	unused, err := engine.Read(ctx, w.engine, w.caller, func(v *engine.View) ([]string, error) {
		return withoutFacts(v, old), nil
	})
	if err != nil {
		return err
	}
	for some := range slices.Chunk(unused, familiesPerEntry) {
		err := w.erase(ctx, func(tx *engine.Tx, plan *erasurePlan) error {
			stillOld, err := w.store.OldFamilies(tx.Ctx, w.caller.WorkspaceID, w.before, some)
			plan.Families = withoutFacts(tx.View, stillOld)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// withoutFacts returns the keys of the families whose facts are all erased.
func withoutFacts(v *engine.View, families []Family) (keys []string) {
	for _, family := range families {
		if len(unerased(v, family.Facts)) == 0 {
			keys = append(keys, family.Key)
		}
	}
	return keys
}
