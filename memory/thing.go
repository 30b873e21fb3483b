package memory

// Thing is something in the world that nodes are about, such as a batch or a customer.
type Thing struct {
	ID    string `json:"id"`
	Type  string `json:"type"`
	Name  string `json:"name"`
	Email string `json:"email,omitzero"`
	// HeldBy holds the ids of the recalls that hold it.
	HeldBy []string `json:"held_by,omitempty"`
}
