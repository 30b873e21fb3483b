package erase

import (
	"reflect"

	"stale/memory/ledger"
)

// EntryTypes holds what the ledger's two JSON columns are made from.
var EntryTypes = map[string]reflect.Type{
	"ledger.body":  reflect.TypeFor[ledger.EntryBody](),
	"ledger.texts": reflect.TypeFor[ledger.EntryTexts](),
}
