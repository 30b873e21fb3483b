package memory

import "reflect"

// EntryTypes holds what the ledger's two JSON columns are made from.
var EntryTypes = map[string]reflect.Type{
	"ledger.body":  reflect.TypeFor[entryBody](),
	"ledger.texts": reflect.TypeFor[entryTexts](),
}
