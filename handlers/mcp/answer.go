package mcp

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"reflect"

	"stale/handlers/api"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/nodes"
)

// defaultLimits holds the tools whose page is shorter than a route's.
var defaultLimits = map[string]int{
	"search_memory": 10, "open_work": 10, "list_sources": 10, "why": 20, "impact": 20, "repair_plan": 10,
}

// answer calls a tool, and fits what it returns to MaxAnswer. A page that is too long is asked for again with fewer
// entries, so that its cursor goes on from the last that is shown.
func answer(ctx context.Context, op api.Operation, caller memory.Caller, arguments []byte) (_ []byte, err error) {
	// This runs on one of the SDK's goroutines, where a panic would end the process.
	defer memory.RecoverInto(&err)
	limit := 0
	var notes []string
	decode := func(into any) error {
		err := request.JSON(unquoted(arguments, op.In), into)
		if page := pageOf(into); page != nil && op.Method == http.MethodGet {
			limit = cmp.Or(limit, page.Limit, defaultLimits[op.Name], memory.DefaultLimit)
			page.Limit = limit
		}
		return err
	}
	for {
		result, err := op.Call(ctx, caller, decode)
		if err != nil {
			return nil, err
		}
		var own []string
		if found, isSearch := result.(*nodes.SearchResult); isSearch {
			result, own = briefSearch(found)
		}
		encoded, err := api.Encode(result)
		if err != nil {
			return nil, err
		}
		allowed := cuts
		if limit > 1 {
			allowed = cuts[:len(cuts)-1]
		}
		fitted, fits, err := fit(encoded, allowed, limit, append(own, notes...)...)
		if err != nil || fits || limit <= 1 {
			return fitted, err
		}
		limit = max(1, limit*MaxAnswer/len(fitted)*9/10)
		notes = []string{fmt.Sprintf("All but %d entries, to fit %d bytes. Pass next_cursor as cursor.", limit, MaxAnswer)}
	}
}

// fitRefusal encodes a refusal within MaxAnswer.
func fitRefusal(refusal *memory.Error) ([]byte, error) {
	encoded, err := api.Encode(refusal)
	if err != nil {
		return nil, err
	}
	fitted, _, err := fit(encoded, cuts, 0)
	return fitted, err
}

// pageOf returns the Page that an input is or embeds, or nil.
func pageOf(input any) *memory.Page {
	value := reflect.ValueOf(input).Elem()
	if embedded := value.FieldByName("Page"); embedded.IsValid() {
		value = embedded
	}
	page, _ := reflect.TypeAssert[*memory.Page](value.Addr())
	return page
}
