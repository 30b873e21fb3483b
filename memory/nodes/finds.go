package nodes

import "stale/memory/internal/fulltext"

// Finds reports whether a search for query would find a node with this content. It needs no workspace.
func Finds(query, content string) bool { return fulltext.Finds(query, content) }
