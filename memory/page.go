package memory

const (
	DefaultLimit = 50
	MaxLimit     = 1000
)

// Page asks for part of a list.
type Page struct {
	Limit  int    `json:"limit,omitzero"  jsonschema:"How many to return: 1000 at most. By default 50, or 10 to 20 over MCP."`
	Cursor string `json:"cursor,omitzero" jsonschema:"The next_cursor of the page before."`
}

// Listing says how much of a list there is. NextCursor is empty on the last page.
type Listing struct {
	Total        int    `json:"total"`
	TotalIsFloor bool   `json:"total_is_floor,omitzero"`
	NextCursor   string `json:"next_cursor"`
}

// OverviewRows is how much of each list the overview shows.
const OverviewRows = 5

// SampleSize is how many nodes a Sample shows.
const SampleSize = 5

// MaxBulk is how many items or sources one change may take.
const MaxBulk = 10000

// IDList holds the first ids of Total.
type IDList struct {
	IDs   []string `json:"ids"`
	Total int      `json:"total"`
}
