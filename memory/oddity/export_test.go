package oddity

// RememberOnly lowers the limit on what an index starts with.
func (s *Service) RememberOnly(recent int) { s.recent = recent }
