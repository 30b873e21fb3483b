// Package backup reads and writes the file that holds an installation: a zip archive with a
// manifest, and each table's rows in the text format of Postgres's COPY.
package backup

import (
	"time"
)

// Format numbers the layout of the file. Every later release must go on reading it.
const Format = 1

const manifestName = "stale-backup.json"

// Manifest says what a backup holds.
type Manifest struct {
	Format int `json:"format"`
	// TakenAt is the moment of the snapshot. Nothing committed after it is in the backup.
	TakenAt time.Time `json:"taken_at"`
	// Schema lists the migrations that the tables were made by.
	Schema []int64 `json:"schema"`
	// Key is a fingerprint of the secret key that sealed the credentials. It reveals nothing else about that key.
	Key    string  `json:"key"`
	Tables []Table `json:"tables"`
}

type Table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Rows    int64    `json:"rows"`
}

func (t Table) path() string { return "tables/" + t.Name + ".tsv" }

// Rows counts the rows of one table, or of all when no name is given.
func (m Manifest) Rows(name string) (rows int64) {
	for _, table := range m.Tables {
		if name == "" || table.Name == name {
			rows += table.Rows
		}
	}
	return rows
}
