// Package memory holds the types that every door and every feature shares: callers, refusals, nodes, sources,
// verdicts and review items, with the checks on their fields. The operations are in the packages beneath it.
package memory
