package ui

import (
	"maps"
	"net/url"
	"strconv"
)

// rowsPerPage is the length of a page that Cut gives.
const rowsPerPage = 50

// Cut returns one page of a list that is read whole, such as a workspace's people, with the links to the others.
// path is the page's address, and the query parameter param holds the page's number. The links are zero if one page
// holds it all.
func Cut[T any](shell Shell, path, param string, all []T) ([]T, Pages) {
	if len(all) <= rowsPerPage {
		return all, Pages{}
	}
	last := (len(all) + rowsPerPage - 1) / rowsPerPage
	number, _ := strconv.Atoi(shell.Query.Get(param))
	number = min(max(number, 1), last)
	at := func(number int) string {
		query := url.Values{}
		maps.Copy(query, shell.Query)
		query.Set(param, strconv.Itoa(number))
		return path + "?" + query.Encode()
	}
	start := (number - 1) * rowsPerPage
	end := min(start+rowsPerPage, len(all))
	pages := Pages{Summary: Number(start+1) + " to " + Number(end) + " of " + Number(len(all))}
	if number > 1 {
		pages.Previous = at(number - 1)
	}
	if number < last {
		pages.Next = at(number + 1)
	}
	return all[start:end], pages
}
