package services_test

import (
	"slices"

	"stale/memory/graph"
)

// comesToRestOn reports whether v is or rests on a wanted version, as it stands or after any rechecks.
func (v *modelVersion) comesToRestOn(wanted func(*modelVersion) bool) bool {
	return wanted(v) || slices.ContainsFunc(v.parents, func(parent *modelVersion) bool {
		return parent.comesToRestOn(wanted) || parent.node.newest().comesToRestOn(wanted)
	})
}

// holdsUp reports whether a wanted version is beneath an action that has yet to run, or beneath one that it repeats.
func (m *model) holdsUp(wanted func(*modelVersion) bool) bool {
	reaches := func(n *modelNode) bool { return n.newest().comesToRestOn(wanted) }
	return slices.ContainsFunc(m.nodes, func(n *modelNode) bool {
		waits := n.kind == graph.Action && n.ran == nil && n.newest().current()
		return waits && (reaches(n) || slices.ContainsFunc(m.repeated(n.newest()), reaches))
	})
}

// releases reports whether a person's next version of a node takes away something that an action waits on.
func (m *model) releases(old, next *modelVersion) bool {
	var blocks func(*modelVersion) bool
	blocks = func(v *modelVersion) bool {
		return v.retracted || v.taintsItself() || len(m.disputes(v.node)) > 0 ||
			slices.ContainsFunc(v.followedParents(), blocks)
	}
	dropsBlocker := slices.ContainsFunc(old.followedParents(), func(parent *modelVersion) bool {
		kept := slices.ContainsFunc(next.parents, func(other *modelVersion) bool { return other.node == parent.node })
		return !kept && blocks(parent)
	})
	if !dropsBlocker && !old.retracted && !old.taintsItself() {
		return false
	}
	return isAction(old) && old.node.ran == nil || m.holdsUp(func(v *modelVersion) bool { return v == old })
}

var amountsInWords = map[string]string{`{"pay":1}`: "one", `{"pay":2}`: "two", `{"pay":3}`: "three"}

// keepsReplacedValue reports whether the next version of an action pays an amount that has been replaced beneath it.
func keepsReplacedValue(old, next *modelVersion) bool {
	amount := amountsInWords[next.payload]
	statedByAFact := next.selfOrAncestor(func(v *modelVersion) bool { return isFact(v) && v.content == amount })
	lost := func(beneath *modelVersion) bool {
		newest := beneath.node.newest()
		since := beneath.node.versions[slices.Index(beneath.node.versions, beneath):]
		said := slices.ContainsFunc(since, func(v *modelVersion) bool { return v.content == amount && !v.current() })
		if newest.retracted {
			return said && !statedByAFact
		}
		return said && newest.content != amount
	}
	versions := []*modelVersion{old}
	if next.payload != old.payload {
		versions = old.node.versions
	}
	return slices.ContainsFunc(versions, func(version *modelVersion) bool {
		return version.selfOrAncestor(func(v *modelVersion) bool { return v.node != old.node && lost(v) })
	})
}
