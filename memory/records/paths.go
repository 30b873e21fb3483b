package records

import (
	"slices"
	"strings"

	"stale/memory/values"
)

// The two roots of a path.
const (
	InputRoot  = "input"
	ResultRoot = "result"
)

// paths holds what is left to match of some paths, at one place in a tree. An empty entry has matched.
type paths []string

func pathsFrom(root string, whole []string) paths {
	given := slices.DeleteFunc(slices.Clone(whole), func(path string) bool { return path == "" })
	return paths(given).into(root, false)
}

func (p paths) matched() bool { return slices.Contains(p, "") }

// leadOn reports whether a path names a field inside this place. One that starts with * could lead on from anywhere.
func (p paths) leadOn() bool {
	return slices.ContainsFunc(p, func(rest string) bool { return rest != "" && !strings.HasPrefix(rest, "*") })
}

// into returns what is left inside the member with this key. A path may leave out the key of a map's row, or give
// * for any key. Letter case does not matter, since a path that missed would leave an outsider's words trusted.
func (p paths) into(key string, isRow bool) paths {
	var left paths
	for _, path := range p {
		if path == "" || isRow {
			left = append(left, path)
		}
		for _, step := range [...]string{key, "*"} {
			if len(path) < len(step) || !strings.EqualFold(path[:len(step)], step) {
				continue
			}
			if rest, more := strings.CutPrefix(path[len(step):], "."); more || rest == "" {
				left = append(left, rest)
			}
		}
	}
	slices.Sort(left)
	return slices.Compact(left)
}

// mapRows says which members of an object are the rows of a map, such as vendors by their ids. The others only
// group the fields of one record, such as its address. A member is a row if its key is an id, or if it is an object
// that has mostly the same fields as another.
func mapRows(object *node) []bool {
	rows := make([]bool, len(object.children))
	onlyIDs := !slices.ContainsFunc(object.children, func(child *node) bool { return !isID(child.key) })
	var fieldCounts map[string]int
	for _, child := range object.children {
		if child.kind != '{' {
			continue
		}
		if fieldCounts == nil {
			fieldCounts = map[string]int{}
		}
		for _, field := range child.children {
			fieldCounts[field.key]++
		}
	}
	for i, child := range object.children {
		if child.kind != '{' {
			rows[i] = onlyIDs
			continue
		}
		shared := 0
		for _, field := range child.children {
			if fieldCounts[field.key] > 1 {
				shared++
			}
		}
		rows[i] = isID(child.key) || 2*shared > len(child.children)
	}
	return rows
}

// isID reports whether a key is more likely data than the name of a field. Names such as address1 and sha256 are
// lower-case letters with a few digits at the end.
func isID(key string) bool {
	if !strings.ContainsAny(key, "0123456789@") {
		return false
	}
	name := strings.TrimRight(key, "0123456789")
	isName := name != "" && len(key)-len(name) <= 3 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") == ""
	return !isName
}

// isDataKey reports whether a key of a call's input is a value that the model chose, such as an account.
func isDataKey(key string) bool {
	return strings.Contains(key, "@") || len(values.Of(key).Searches()) > 1
}

// drop removes the members at the paths, and reports whether there were any.
func (n *node) drop(at paths) (dropped bool) {
	if len(at) == 0 || n.isPlain() {
		return false
	}
	if n.kind == '[' {
		for _, child := range n.children {
			dropped = child.drop(at) || dropped
		}
		return dropped
	}
	rows := mapRows(n)
	kept := n.children[:0]
	for i, child := range n.children {
		inside := at.into(child.key, rows[i])
		if inside.matched() {
			dropped = true
			continue
		}
		dropped = child.drop(inside) || dropped
		kept = append(kept, child)
	}
	n.children = kept
	return dropped
}

// Without returns JSON that lacks the fields at the paths. root says whether it is a call's input or its result.
func Without(data []byte, root string, fields []string) ([]byte, error) {
	at := pathsFrom(root, fields)
	if len(at) == 0 {
		return data, nil
	}
	tree, err := parser{readsText: root == ResultRoot}.parse(data, 0)
	if err != nil || !tree.drop(at) {
		return data, err
	}
	return tree.encode(), nil
}

// isUnder reports whether a path is another, or leads on from it.
func isUnder(path, other string) bool {
	rest, found := strings.CutPrefix(path, other)
	return found && (rest == "" || rest[0] == '.')
}
