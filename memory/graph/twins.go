package graph

import (
	"hash/maphash"
	"slices"
)

// twinIndex files the versions of actions under their calls, oldest first.
type twinIndex struct {
	// filed holds the version for a key that has just one, as most do. For any other it holds the complement of a
	// position in lists.
	filed numberTable
	lists []*twinList
}

type twinList struct {
	key twinKey
	all []Seq
	// paired counts those that have been given hasTwin.
	paired int

	// open is all, less the versions that had finished by the mark sweptAt. lastRun is the latest execution of those.
	// With it, a call that has been made a million times is judged as quickly as a new one.
	open             []Seq
	sweptAt, lastRun MarkSeq
	// endings counts the marks since then that may have finished one.
	endings int
}

// hash has the sort as its last bits, so a version's two keys never share a cell, and those of one digest lie together.
func (k twinKey) hash() uint32 {
	return uint32(maphash.Comparable(idSeed, k.digest))<<2 | uint32(k.sort)
}

// cellOfTwins returns where a key is or would be filed. The key of a single version is known from its digests, so one
// whose digests are erased is no longer found.
func (t *topology) cellOfTwins(key twinKey, claim bool) *int32 {
	return t.twins.filed.cell(key.hash(), claim, func(filed int32) bool {
		if filed < 0 {
			return t.twins.lists[^filed].key == key
		}
		call := t.callDigests[filed]
		return !call.lost() && slices.Contains(call.filedUnder(), key)
	})
}

// findTwins returns a key's one version, or else its list, or neither.
func (t *topology) findTwins(key twinKey) (Seq, *twinList) {
	filed := *t.cellOfTwins(key, false)
	if filed < 0 {
		return 0, t.twins.lists[^filed]
	}
	return Seq(filed), nil
}

func (t *topology) fileTwin(key twinKey, s Seq) {
	switch cell := t.cellOfTwins(key, true); {
	case *cell < 0:
		list := t.twins.lists[^*cell]
		list.all = append(list.all, s)
		list.open = append(list.open, s)
	case *cell > 0:
		only := Seq(*cell)
		*cell = ^int32(len(t.twins.lists))
		t.twins.lists = append(t.twins.lists, &twinList{key: key, all: []Seq{only, s}, open: []Seq{only, s}})
	default:
		*cell = int32(s)
	}
}

// pairTwins gives hasTwin to the versions under a key, and reports whether there are any.
func (t *topology) pairTwins(key twinKey) bool {
	only, list := t.findTwins(key)
	if only != 0 {
		t.versions[only].hasTwin = true
	}
	if list == nil {
		return only != 0
	}
	for _, twin := range list.all[list.paired:] {
		t.versions[twin].hasTwin = true
	}
	list.paired = len(list.all)
	return len(list.all) > 0
}

// removeTwin takes out a version whose digests are erased.
func (t *topology) removeTwin(key twinKey, s Seq) {
	_, list := t.findTwins(key)
	if list == nil {
		return
	}
	at, _ := slices.BinarySearch(list.all, s)
	if at < list.paired {
		list.paired--
	}
	list.all = slices.Delete(list.all, at, at+1)
	if at, isOpen := slices.BinarySearch(list.open, s); isOpen {
		list.open = slices.Delete(list.open, at, at+1)
	} else if t.marks[list.lastRun].Version == s {
		// Its run no longer counts, and the one before is not known.
		*list = twinList{key: key, all: list.all, paired: list.paired, open: slices.Clone(list.all), endings: len(list.all)}
	}
	if len(list.all) == 0 {
		// No call has this key, so the list is never found again.
		*list = twinList{}
	}
}

// addEnding takes a mark that has passed an action through the guard, or has given it an outcome. It sweeps a list only
// once half of it may have finished, so that each mark pays for a small part of that.
func (t *topology) addEnding(m Mark) {
	if !t.versions[m.Version].hasTwin {
		return
	}
	for _, key := range t.callDigests[m.Version].filedUnder() {
		_, list := t.findTwins(key)
		if list == nil {
			continue
		}
		list.endings++
		if 2*list.endings < len(list.open) {
			continue
		}
		list.open = slices.DeleteFunc(list.open, func(s Seq) bool {
			ran := t.finishedRun(s)
			list.lastRun = max(list.lastRun, ran)
			return ran != 0
		})
		list.sweptAt = m.Seq
		list.endings = 0
	}
}

// finishedRun returns the execution of this very version, if it has since passed the guard or been given an outcome.
func (t *topology) finishedRun(s Seq) (ran MarkSeq) {
	for _, at := range t.marksOfNode(t.FirstVersion(s)) {
		switch m := t.Mark(at); {
		case m.Version != s:
		case m.Kind == Executed:
			ran = at
		case m.Kind.endsRun() && ran != 0:
			return ran
		}
	}
	return 0
}

func (k MarkKind) endsRun() bool { return k == Guarded || k == Succeeded || k == Failed }

// allTwins returns the versions under a key. The caller must not change the slice.
func (v *View) allTwins(key twinKey) []Seq {
	only, list := v.findTwins(key)
	switch {
	case list != nil:
		return upTo(list.all, v.totals.Versions)
	case only != 0 && only <= v.totals.Versions:
		return []Seq{only}
	default:
		return nil
	}
}

// openTwins is allTwins, but may leave out versions that have run and finished. lastRun is the latest execution of
// one of those.
func (v *View) openTwins(key twinKey) (open []Seq, lastRun MarkSeq) {
	if _, list := v.findTwins(key); list != nil && list.sweptAt <= v.totals.Marks {
		return upTo(list.open, v.totals.Versions), list.lastRun
	}
	return v.allTwins(key), 0
}
