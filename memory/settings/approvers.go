package settings

import (
	"context"
	"slices"

	"stale/memory"
)

// ReplaceApprover takes a person off the approvers, and reports whether they were one. The successor, if there is
// one, takes their place. Call it inside Engine.Record; it checks no permission.
func (s *Service) ReplaceApprover(ctx context.Context, workspace, person, successor string) (bool, error) {
	settings, err := s.store.Settings(ctx, workspace)
	if err != nil || !slices.Contains(settings.Approvers, person) {
		return false, err
	}
	approvers := slices.DeleteFunc(settings.Approvers, func(id string) bool { return id == person || id == successor })
	if successor != "" {
		approvers = append(approvers, successor)
	}
	if len(approvers) == 0 {
		approvers = []string{memory.NoApprover}
	}
	slices.Sort(approvers)
	settings.Approvers = approvers
	return true, s.store.SaveSettings(ctx, workspace, settings)
}
