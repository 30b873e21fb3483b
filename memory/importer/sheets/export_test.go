package sheets

import "stale/memory/importer"

// Rows lets tests see the rows that were read.
func (r *Reading) Rows() importer.Import { return r.rows }
