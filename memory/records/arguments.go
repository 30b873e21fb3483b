package records

import (
	"slices"

	"stale/memory/values"
)

// Argument is one plain value in a call.
type Argument struct {
	// Path steps through lists, so several arguments may share it.
	Path string
	// Text is empty for null.
	Text   string
	IsBool bool
}

// Call is the arguments of a payload, in the order in which they were written.
type Call struct {
	Arguments []Argument

	tree *node
	// first holds the position of each node's first argument, and end the position after its last.
	first, end map[*node]int
}

// CallOf reads a payload. The tool's name is not an argument.
func CallOf(payload []byte) (*Call, error) { return callOf(parser{}, payload) }

func callOf(p parser, payload []byte) (*Call, error) {
	tree, err := p.parse(payload, 0)
	if err != nil {
		return nil, err
	}
	call := &Call{tree: tree, first: map[*node]int{}, end: map[*node]int{}}
	tree.children = slices.DeleteFunc(tree.children, func(member *node) bool { return member.key == "tool" })
	for _, member := range tree.children {
		call.add(member, member.key)
	}
	return call, nil
}

// Sent returns every value in a payload, and those inside its strings of JSON, as a tool might store them.
func Sent(payload []byte) ([]Argument, error) {
	call, err := callOf(parser{readsText: true}, payload)
	if err != nil {
		return nil, err
	}
	return call.Arguments, nil
}

func (c *Call) add(n *node, path string) {
	c.first[n] = len(c.Arguments)
	switch n.kind {
	case '{':
		for _, member := range n.children {
			if isDataKey(member.key) {
				c.Arguments = append(c.Arguments, Argument{Path: path, Text: member.key})
			}
			c.add(member, path+"."+member.key)
		}
	case '[':
		for _, element := range n.children {
			c.add(element, path)
		}
	case 'n':
		c.Arguments = append(c.Arguments, Argument{Path: path})
	default:
		isBool := n.kind == 't' || n.kind == 'f'
		c.Arguments = append(c.Arguments, Argument{Path: path, Text: n.plainText(), IsBool: isBool})
	}
	c.end[n] = len(c.Arguments)
}

// FirstWithValue returns, for each argument, the position of the first that has its value.
func (c *Call) FirstWithValue() []int {
	positions := make([]int, len(c.Arguments))
	byText := map[string]int{}
	for i, argument := range c.Arguments {
		if _, seen := byText[argument.Text]; !seen {
			byText[argument.Text] = i
		}
		positions[i] = byText[argument.Text]
	}
	return positions
}

func (a Argument) Value() values.Value { return values.Of(a.Text) }

// IsUnderAny reports whether the argument is at or inside one of the paths.
func (a Argument) IsUnderAny(paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return isUnder(a.Path, path) })
}

// maxSets bounds the work on a group whose paths lead into several long lists.
const maxSets = 10_000

// Sets returns the sets of arguments, by position, that a group of paths puts together. Each element of a list makes
// sets of its own. It reports false if a path is missing anywhere, in one element of a list too.
func (c *Call) Sets(group []string) (sets [][]int, ok bool) {
	sets = c.setsIn(c.tree, "", group)
	return sets, len(sets) > 0
}

// setsIn returns nothing if one of the wanted paths is missing beneath a node.
func (c *Call) setsIn(n *node, path string, wanted []string) [][]int {
	switch {
	case n.kind == '[':
		return c.setsInList(n, path, wanted)
	case n.kind == '{':
		return c.setsInObject(n, path, wanted)
	case slices.ContainsFunc(wanted, func(want string) bool { return !isUnder(path, want) }):
		return nil
	default:
		return [][]int{{c.first[n]}}
	}
}

func (c *Call) setsInList(list *node, path string, wanted []string) (sets [][]int) {
	for _, element := range list.children {
		inside := c.setsIn(element, path, wanted)
		if len(inside) == 0 || len(sets)+len(inside) > maxSets {
			return nil
		}
		sets = append(sets, inside...)
	}
	return sets
}

func (c *Call) setsInObject(object *node, path string, wanted []string) [][]int {
	sets := [][]int{nil}
	met := map[string]bool{}
	next := c.first[object]
	for _, member := range object.children {
		memberPath := member.key
		if path != "" {
			memberPath = path + "." + member.key
		}
		// A key that is an argument comes just before its member's.
		keyIsArgument := c.first[member] > next
		next = c.end[member]
		var inside []string
		for _, want := range wanted {
			if isUnder(want, memberPath) || isUnder(memberPath, want) {
				inside = append(inside, want)
				met[want] = true
			}
		}
		if len(inside) == 0 {
			continue
		}
		if keyIsArgument {
			sets = combine(sets, [][]int{{c.first[member] - 1}})
		}
		sets = combine(sets, c.setsIn(member, memberPath, inside))
	}
	if slices.ContainsFunc(wanted, func(want string) bool { return !met[want] }) {
		return nil
	}
	return sets
}

// combine joins each of some sets with each of the others. It returns nothing if that would make too many.
func combine(sets, others [][]int) (combined [][]int) {
	if len(sets)*len(others) > maxSets {
		return nil
	}
	for _, set := range sets {
		for _, other := range others {
			combined = append(combined, slices.Concat(set, other))
		}
	}
	return combined
}
