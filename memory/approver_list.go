package memory

import (
	"context"
	"slices"
)

// NoApprover takes the place of the last approver to go, because an empty list would let every member approve.
// It is the id of no person.
const NoApprover = PersonPrefix + "nobody"

// DropApprover takes a person off the approvers, and reports whether they were one.
// It is a step of Record, and checks no permission.
func (s *Service) DropApprover(ctx context.Context, workspace, person string) (bool, error) {
	settings, err := s.ledger.Settings(ctx, workspace)
	if err != nil || !slices.Contains(settings.Approvers, person) {
		return false, err
	}
	settings.Approvers = slices.DeleteFunc(settings.Approvers, func(id string) bool { return id == person })
	if len(settings.Approvers) == 0 {
		settings.Approvers = []string{NoApprover}
	}
	return true, s.ledger.SaveSettings(ctx, workspace, settings)
}
