package engine

import (
	"encoding/binary"
	"hash/fnv"
	"slices"
	"sort"

	"stale/memory"
	"stale/memory/graph"
)

// DefaultPartWeight is written in some tens of milliseconds, which is as long as an urgent caller waits for it.
const DefaultPartWeight = patchWeight / 8

// plan describes a large write to whichever server finishes it.
type plan struct {
	ID string `json:"id"`
	// Base counts the records on top of which the parts are numbered.
	Base      graph.Counts `json:"base"`
	Parts     int          `json:"parts"`
	ActorName string       `json:"actor_name"`
	// Changed holds the sorted hashes of the ids that the write adds or changes, in eight bytes each.
	Changed []byte `json:"changed"`
}

// part is some of a write's records with their texts, in the numbers of its draft.
type part struct {
	Records  graph.Records       `json:"records"`
	Sources  []memory.SourceText `json:"sources,omitempty"`
	Things   []memory.ThingText  `json:"things,omitempty"`
	Versions []memory.NodeText   `json:"versions,omitempty"`
}

func newPlan(draft *Tx, parts int, changed []uint64) *plan {
	p := &plan{ID: memory.NewID("write"), Base: draft.Totals().Counts, Parts: parts, ActorName: draft.Entry.ActorName}
	slices.Sort(changed)
	p.Changed = make([]byte, 0, 8*len(changed))
	for _, hash := range changed {
		p.Changed = binary.BigEndian.AppendUint64(p.Changed, hash)
	}
	return p
}

func (p *plan) changes(hash uint64) bool {
	at := func(i int) uint64 { return binary.BigEndian.Uint64(p.Changed[8*i:]) }
	found := sort.Search(len(p.Changed)/8, func(i int) bool { return at(i) >= hash })
	return found < len(p.Changed)/8 && at(found) == hash
}

// cut divides a draft into parts of about a weight. Each sort of record keeps its order, and a mark goes as soon as all
// that it names has.
func cut(draft *Tx, limit int) []part {
	entry := &draft.Entry
	all := entry.Records
	base := draft.Totals().Counts
	var parts []part
	var from, to struct{ sources, things, versions, marks int }
	markIsReady := func() bool {
		if to.marks == len(all.Marks) {
			return false
		}
		mark := &all.Marks[to.marks]
		return int(mark.Version-base.Versions) <= to.versions && int(max(mark.Thing, mark.Into)-base.Things) <= to.things
	}
	// A check must not see only some of the marks that follow one another on a version.
	mustGoOn := func() bool {
		if to.marks < draft.leadingMarks {
			return true
		}
		if to.marks == 0 || to.marks == len(all.Marks) {
			return false
		}
		version := all.Marks[to.marks].Version
		return version != 0 && version == all.Marks[to.marks-1].Version
	}
	left := len(all.Sources) + len(all.Things) + len(all.Versions) + len(all.Marks)
	for left > 0 || parts == nil {
		for weight := 0; left > 0 && (weight < limit || mustGoOn()); left-- {
			weight += recordWeight
			switch {
			case to.sources < len(all.Sources):
				to.sources++
			case markIsReady():
				to.marks++
			case to.things < len(all.Things):
				weight += len(entry.Things[to.things].Name)
				to.things++
			default:
				weight += versionWeight(&all.Versions[to.versions], &entry.Versions[to.versions])
				to.versions++
			}
		}
		parts = append(parts, part{
			Records: graph.Records{
				Sources:  all.Sources[from.sources:to.sources],
				Things:   all.Things[from.things:to.things],
				Versions: all.Versions[from.versions:to.versions],
				Marks:    all.Marks[from.marks:to.marks],
			},
			Sources:  entry.Sources[from.sources:to.sources],
			Things:   entry.Things[from.things:to.things],
			Versions: entry.Versions[from.versions:to.versions],
		})
		from = to
	}
	return parts
}

// hashID keeps the ids of sources, things and nodes apart by a letter.
func hashID(sort byte, id string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte{sort})
	_, _ = hash.Write([]byte(id))
	return hash.Sum64()
}

func (tx *Tx) hashSource(s graph.SourceSeq) uint64 { return hashID('s', tx.Draft.Source(s).ID) }

func (tx *Tx) hashThing(s graph.ThingSeq) uint64 { return hashID('t', tx.Draft.Thing(s).ID) }

func (tx *Tx) hashNode(s graph.Seq) uint64 { return hashID('n', tx.Draft.Version(s).ID) }

// changedIDs returns the hashed ids of what the records add, replace or mark, and the deeds that they name. It leaves out a
// mark on a thing.
func (tx *Tx) changedIDs(records graph.Records) []uint64 {
	hashes := make([]uint64, 0, len(records.Sources)+len(records.Things)+len(records.Versions))
	for _, source := range records.Sources {
		hashes = append(hashes, hashID('s', source.ID))
	}
	for _, thing := range records.Things {
		tx.Yield()
		hashes = append(hashes, hashID('t', thing.ID))
	}
	for i := range records.Versions {
		tx.Yield()
		hashes = append(hashes, hashID('n', records.Versions[i].ID))
		if old := records.Versions[i].Supersedes; old != 0 {
			hashes = append(hashes, tx.hashNode(old))
		}
	}
	for _, mark := range records.Marks {
		tx.Yield()
		if mark.Version != 0 {
			hashes = append(hashes, tx.hashNode(mark.Version))
		}
		if mark.Source != 0 {
			hashes = append(hashes, tx.hashSource(mark.Source))
		}
		if mark.Kind == graph.Identified {
			hashes = append(hashes, uint64(mark.Key))
		}
	}
	return hashes
}

// usedIDs returns the hashed ids of all that the entry's versions rest on, are about or come from.
func (tx *Tx) usedIDs() (hashes []uint64) {
	for _, version := range tx.Entry.Records.Versions {
		for _, parent := range version.Parents {
			hashes = append(hashes, tx.hashNode(parent))
		}
		for _, thing := range version.RelevanceOrEmpty().About {
			hashes = append(hashes, tx.hashThing(thing))
		}
		if version.From != 0 {
			hashes = append(hashes, tx.hashSource(version.From))
		}
	}
	return hashes
}

// keepClearOfParts puts off an urgent write that meets a record of the unfinished one. It could otherwise take an id that
// is still to come, act on a shipment whose flows and holds are, or repeat a deed that is not yet marked as done.
func (tx *Tx) keepClearOfParts() error {
	if tx.Unfinished().Seq == 0 || tx.Entry.Verb == "" {
		return nil
	}
	p, err := tx.unfinishedPlan()
	if err == nil && slices.ContainsFunc(append(tx.changedIDs(tx.Entry.Records), tx.usedIDs()...), p.changes) {
		return errUnfinished
	}
	return err
}

// refuseOvertaken refuses a draft if something that was written meanwhile could have changed it.
func (tx *Tx) refuseOvertaken(draft *Tx, p *plan) error {
	if tx.hash == draft.hash {
		return nil
	}
	// Another generation may stand for a restored database, whose revisions are not those of the draft.
	if tx.position.Generation != draft.position.Generation || !CountsWithin(p.Base, tx.Totals().Counts) {
		return errOvertaken
	}
	since := tx.RecordsSince(p.Base)
	reachesFar := func(m graph.Mark) bool { return m.Thing != 0 || m.Kind.OfRecall() || m.Kind == graph.Quarantined }
	if len(since.Things) > 0 || slices.ContainsFunc(since.Marks, reachesFar) ||
		slices.ContainsFunc(tx.changedIDs(since), p.changes) || tx.MayRelease() != draft.mayRelease {
		return errOvertaken
	}
	erased, err := tx.engine.ledger.ErasedSince(tx.Ctx, tx.Caller.WorkspaceID, draft.Revision())
	if erased {
		return errOvertaken
	}
	return err
}
