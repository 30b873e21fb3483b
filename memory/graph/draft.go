package graph

import "slices"

// Draft lays the records of an unwritten ledger entry over a view, so that a write can look up what it has
// itself added. It finds and follows records. It gives no status, taint or verdict: View.Try does that.
type Draft struct {
	view    *View
	records *Records

	// indexed counts the records of each sort that the maps cover. The maps are built when a lookup needs them.
	indexed struct{ sources, versions, marks int }

	sourceByID   map[string]SourceSeq
	versionByID  map[string]Seq
	successors   map[Seq]Seq
	marked       map[draftMark]bool
	flows        map[ThingSeq][]ThingSeq
	removedFlows map[[2]ThingSeq]bool
}

type draftMark struct {
	kind    MarkKind
	version Seq
}

// Draft returns the view with the records laid over it. The caller may go on appending to them.
func (v *View) Draft(records *Records) *Draft { return &Draft{view: v, records: records} }

// IsNew reports whether a version is in the draft, and so not written yet.
func (d *Draft) IsNew(s Seq) bool { return s > d.view.totals.Versions }

func (d *Draft) Version(s Seq) Version {
	if !d.IsNew(s) {
		return d.view.Version(s)
	}
	return d.records.Versions[s-d.records.Versions[0].Seq]
}

func (d *Draft) Source(s SourceSeq) Source {
	if s <= d.view.totals.Sources {
		return d.view.Source(s)
	}
	return d.records.Sources[s-d.records.Sources[0].Seq]
}

func (d *Draft) Thing(s ThingSeq) Thing {
	if s <= d.view.totals.Things {
		return d.view.Thing(s)
	}
	return d.records.Things[s-d.records.Things[0].Seq]
}

// FindSource returns zero when there is no such source.
func (d *Draft) FindSource(id string) SourceSeq {
	if stored := d.view.FindSource(id); stored != 0 {
		return stored
	}
	d.indexSources()
	return d.sourceByID[id]
}

// Find returns the given version of an id, or its newest when number is zero. It returns zero when there is none.
func (d *Draft) Find(id string, number int32) Seq {
	d.indexVersions()
	s := d.versionByID[id]
	for d.IsNew(s) {
		version := d.Version(s)
		if number == 0 || number == version.Number {
			return s
		}
		if version.Number == 1 {
			return 0
		}
		s = version.Supersedes
	}
	return d.view.Find(id, number)
}

// FirstVersion returns the first version of the node that s is a version of.
func (d *Draft) FirstVersion(s Seq) Seq {
	for d.IsNew(s) {
		older := d.Version(s).Supersedes
		if older == 0 {
			return s
		}
		s = older
	}
	return d.view.FirstVersion(s)
}

// Successor returns the drafted version that supersedes s, or zero.
func (d *Draft) Successor(s Seq) Seq {
	d.indexVersions()
	return d.successors[s]
}

// Newest follows s to the last version of its node.
func (d *Draft) Newest(s Seq) Seq {
	if !d.IsNew(s) {
		s = d.view.Newest(s)
	}
	for d.Successor(s) != 0 {
		s = d.Successor(s)
	}
	return s
}

// hasMark reports whether the draft puts a kind of mark on a version.
func (d *Draft) hasMark(s Seq, kind MarkKind) bool {
	d.indexMarks()
	return d.marked[draftMark{kind, s}]
}

// Retracted reports whether a version is retracted or rejected, in the view or by the draft.
func (d *Draft) Retracted(s Seq) bool {
	if !d.IsNew(s) && d.view.flags.at(s).own&retracted != 0 {
		return true
	}
	return d.hasMark(s, Retracted) || d.hasMark(s, Rejected)
}

// Current reports whether s is neither superseded nor retracted.
func (d *Draft) Current(s Seq) bool { return d.Newest(s) == s && !d.Retracted(s) }

// FlowsFrom returns the things that s went into.
func (d *Draft) FlowsFrom(s ThingSeq) []ThingSeq {
	d.indexMarks()
	if s > d.view.totals.Things {
		return slices.Clone(d.flows[s])
	}
	removed := func(into ThingSeq) bool { return d.removedFlows[[2]ThingSeq{s, into}] }
	return append(slices.DeleteFunc(d.view.FlowsFrom(s), removed), d.flows[s]...)
}

func (d *Draft) indexSources() {
	for _, source := range d.records.Sources[d.indexed.sources:] {
		if d.sourceByID == nil {
			d.sourceByID = map[string]SourceSeq{}
		}
		d.sourceByID[source.ID] = source.Seq
	}
	d.indexed.sources = len(d.records.Sources)
}

func (d *Draft) indexVersions() {
	for i := d.indexed.versions; i < len(d.records.Versions); i++ {
		if d.versionByID == nil {
			d.versionByID = map[string]Seq{}
			d.successors = map[Seq]Seq{}
		}
		version := &d.records.Versions[i]
		d.versionByID[version.ID] = version.Seq
		if version.Supersedes != 0 {
			d.successors[version.Supersedes] = version.Seq
		}
	}
	d.indexed.versions = len(d.records.Versions)
}

func (d *Draft) indexMarks() {
	for i := d.indexed.marks; i < len(d.records.Marks); i++ {
		if d.marked == nil {
			d.marked = map[draftMark]bool{}
			d.flows = map[ThingSeq][]ThingSeq{}
			d.removedFlows = map[[2]ThingSeq]bool{}
		}
		mark := &d.records.Marks[i]
		switch mark.Kind {
		case Flowed:
			d.flows[mark.Thing] = append(d.flows[mark.Thing], mark.Into)
		case FlowRemoved:
			d.removedFlows[[2]ThingSeq{mark.Thing, mark.Into}] = true
		default:
			d.marked[draftMark{mark.Kind, mark.Version}] = true
		}
	}
	d.indexed.marks = len(d.records.Marks)
}
