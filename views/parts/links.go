// Package parts shows the things of memory in the ways that several pages share.
package parts

import (
	"net/url"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/views/ui"
)

// NodePath returns the address of a node's page. It takes an id, for the newest version, or a ref.
func NodePath(w ui.Workspace, ref string) string {
	return Address(w.Path("/nodes/"+url.PathEscape(ref)), "as_of", w.AsOf)
}

// RepairPath returns the address of a repair plan. It takes the ref of a cause or of a stale node, or "" for the most
// pressing cause.
func RepairPath(w ui.Workspace, ref string) string { return Address(w.Path("/repair"), "cause", ref) }

// Address adds to an address's query the name, value pairs that have a value.
func Address(address string, pairs ...string) string {
	path, encoded, _ := strings.Cut(address, "?")
	// The address is one of Stale's own, so its query is well formed.
	query, _ := url.ParseQuery(encoded)
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Add(pairs[i], pairs[i+1])
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

func ActionPath(w ui.Workspace, id string) string { return w.Path("/actions/" + url.PathEscape(id)) }

func SourcePath(w ui.Workspace, id string) string { return w.Path("/sources/" + url.PathEscape(id)) }

// AgentWorkPath returns the address of the page about an agent's work. It takes the id of the agent's source.
func AgentWorkPath(w ui.Workspace, id string) string {
	return w.Path("/agents/" + url.PathEscape(strings.TrimPrefix(id, memory.AgentPrefix)))
}

func StandingPath(w ui.Workspace, id string) string {
	return w.Path("/standing-approvals/" + url.PathEscape(id))
}

func ToolPath(w ui.Workspace, name string) string { return w.Path("/tools/" + url.PathEscape(name)) }

// RunPath takes Stale's id for a run.
func RunPath(w ui.Workspace, id string) string { return w.Path("/runs/" + url.PathEscape(id)) }

// RunsPath returns the address of the list of one agent's runs.
func RunsPath(w ui.Workspace, agent string) string {
	return Address(w.Path("/runs"), "agent", strings.TrimPrefix(agent, memory.AgentPrefix))
}

func ObservationPath(w ui.Workspace, id string) string {
	return w.Path("/observations/" + url.PathEscape(id))
}

func ReviewPath(w ui.Workspace, id string) string { return w.Path("/review/" + url.PathEscape(id)) }

func MessagePath(w ui.Workspace, id string) string { return w.Path("/inbox/" + url.PathEscape(id)) }

// PathOf leads to where a version is best seen: a current action's own page, and otherwise its why.
func PathOf(w ui.Workspace, n *memory.Node) string {
	switch {
	case n.Status == graph.StatusSuperseded || w.AsOf != "":
		return NodePath(w, n.Ref)
	case n.Kind == graph.Action:
		return ActionPath(w, n.ID)
	default:
		return NodePath(w, n.ID)
	}
}

// Paging links a list to its first and next pages, keeping the filters of the address that it is shown at.
func Paging(here *url.URL, shown int, listing memory.Listing, noun string) ui.Pages {
	at := func(cursor string) string {
		query := here.Query()
		query.Del("cursor")
		if cursor != "" {
			query.Set("cursor", cursor)
		}
		return (&url.URL{Path: here.Path, RawPath: here.RawPath, RawQuery: query.Encode()}).String()
	}
	pages := ui.Pages{Summary: ui.Plural(listing.Total, noun)}
	if listing.TotalIsFloor {
		pages.Summary = "at least " + pages.Summary
	}
	if shown < listing.Total || listing.TotalIsFloor {
		pages.Summary = ui.Number(shown) + " of " + pages.Summary
	}
	if here.Query().Get("cursor") != "" {
		pages.First = at("")
	}
	if listing.NextCursor != "" {
		pages.Next = at(listing.NextCursor)
	}
	return pages
}

// Refs returns the ref of each node.
func Refs(nodes []*memory.Node) []string {
	refs := make([]string, len(nodes))
	for i, node := range nodes {
		refs[i] = node.Ref
	}
	return refs
}
