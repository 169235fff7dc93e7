package control

// Kernel is the network stack of a Linux host.
type Kernel interface {
	// Read hands over the frames that it has sent, and returns how many more were lost.
	Read(take func(frame []byte)) (lost int64)
	Write(frame []byte)
	Close()
}

func (s *Server) openKernel(wanted bool) error {
	if s.kernel != nil {
		s.kernel.Close()
		s.kernel = nil
	}
	if !wanted {
		return nil
	}
	kernel, err := s.OpenKernel()
	if err == nil {
		s.kernel = kernel
	}
	return err
}

// feedKernel passes on what has arrived for the network stack.
func (s *Server) feedKernel() {
	for _, frame := range s.stepper.Node().ToKernel() {
		s.kernel.Write(frame)
	}
}

// takeKernelFrames ends a step. No earlier time will do: the other nodes may have
// been told that the fabric is quiet for all of it.
func (s *Server) takeKernelFrames() {
	if s.kernel != nil {
		s.stepper.Node().KernelOverran(s.kernel.Read(s.stepper.FromKernel))
	}
}
