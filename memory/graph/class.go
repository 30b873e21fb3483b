package graph

// Class is what lists filter on and the overview counts by.
type Class struct {
	Kind    Kind
	Status  Status
	Tainted bool
	HasRun  bool
}

func (c Class) Current() bool { return c.Status != StatusSuperseded && c.Status != StatusRetracted }

// tally counts versions by class, so that totals need no scan.
type tally [1 << 6]int32

// class packs a version's Class into an index of the tally: two bits of kind, two of status, then taint and
// execution. Only an action runs, so for other kinds the last bit marks a traced ground.
func (v *View) class(s Seq) int {
	last := v.HasRun(s) || v.IsTracedGround(s)
	return int(v.versions[s].kind)<<4 | v.statusIndex(s)<<2 | int(bit(v.Tainted(s)))<<1 | int(bit(last))
}

func (v *View) addToTally(s Seq, count int32) {
	v.tally[v.class(s)] += count
	if v.isStaleCall(s) {
		v.staleCalls += count
	}
}

func (v *View) isStaleCall(s Seq) bool { return v.Traced(s) && v.Selected(staleAndOpen, s) }

// ToRepair counts the stale nodes that have not run. It leaves out traced actions, which are never rechecked.
func (v *View) ToRepair() int { return v.Count(staleAndOpen) - int(v.staleCalls) }

// Selection is a set of classes.
type Selection uint64

// Select returns the classes that wanted accepts. It never selects traced grounds, which would crowd out what
// people and agents have said.
func Select(wanted func(Class) bool) Selection {
	var selection Selection
	for i := range len(tally{}) {
		class := Class{Kinds[i>>4], statusAt(i>>2&3, Kinds[i>>4]), i&2 != 0, i&1 != 0}
		isTracedGround := class.HasRun && class.Kind != Action
		if !isTracedGround && wanted(class) {
			selection |= 1 << i
		}
	}
	return selection
}

// SelectionOf returns the set that has only the class of s.
func (v *View) SelectionOf(s Seq) Selection { return 1 << v.class(s) }

func (v *View) Selected(selection Selection, s Seq) bool { return selection&v.SelectionOf(s) != 0 }

func (v *View) Count(selection Selection) int {
	total := 0
	for i, count := range v.tally {
		if selection>>i&1 != 0 {
			total += int(count)
		}
	}
	return total
}
