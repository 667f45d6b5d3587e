package packages

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"

	"deskforce/office/sandbox"
)

// A sandbox has a loopback interface and no other, and package managers take a proxy only by TCP. So an
// install starts as a copy of this very program, which listens on that interface, hands its listeners to the
// office over a socket, and then becomes the package manager. The office serves them from outside.
const (
	bridgeFlag = "--be-the-package-bridge"
	programFD  = 3
	socketFD   = 4
)

// Being in init, the bridge works in any program that has this package, tests included.
func init() {
	if len(os.Args) > 2 && os.Args[1] == bridgeFlag {
		fmt.Fprintln(os.Stderr, "the way to the registries did not open:", bridge(os.Args[2:]))
		os.Exit(1)
	}
}

// Orders are what the office tells the bridge.
type orders struct {
	Loopback []string // addresses to listen on, besides one for the proxy
	Env      []string
}

// bridge runs in the sandbox, and returns only if it fails.
func bridge(command []string) error {
	syscall.CloseOnExec(programFD)
	syscall.CloseOnExec(socketFD)
	socket := os.NewFile(socketFD, "office")
	defer socket.Close()
	var o orders
	if err := json.NewDecoder(socket).Decode(&o); err != nil {
		return err
	}
	var descriptors []int
	var proxy string
	for _, address := range append(o.Loopback, "127.0.0.1:0") {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		file, err := listener.(*net.TCPListener).File()
		if err != nil {
			return err
		}
		defer file.Close()
		descriptors, proxy = append(descriptors, int(file.Fd())), "http://"+listener.Addr().String()
	}
	if err := syscall.Sendmsg(socketFD, []byte{0}, syscall.UnixRights(descriptors...), nil, 0); err != nil {
		return err
	}
	program, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	return syscall.Exec(program, command, slices.Concat(o.Env, []string{"HTTP_PROXY=" + proxy, "HTTPS_PROXY=" + proxy}, os.Environ()))
}

// run runs a job that can reach the proxy.
func (p *proxy) run(ctx context.Context, box *sandbox.Sandbox, job sandbox.Job, r *registries) (sandbox.Result, error) {
	self, err := os.Open("/proc/self/exe") // which is this program even after an upgrade has replaced its file
	if err != nil {
		return sandbox.Result{}, err
	}
	defer self.Close()
	ours, theirs, err := socketPair()
	if err != nil {
		return sandbox.Result{}, err
	}
	serving, stop := context.WithCancel(ctx)
	var servers sync.WaitGroup
	defer servers.Wait()
	defer stop()
	defer theirs.Close()
	defer ours.Close()
	servers.Go(func() {
		listeners, err := receiveListeners(ours, orders{r.loopback, r.env})
		if err != nil {
			return // the bridge has said why, or the job has ended
		}
		for n, registry := range r.loopback {
			servers.Go(func() { p.relay(serving, listeners[n], registry) })
		}
		p.serve(serving, listeners[len(r.loopback)])
	})
	job.Pipes = []*os.File{self, theirs}
	job.Command = append([]string{fmt.Sprint("/proc/self/fd/", programFD), bridgeFlag}, job.Command...)
	return box.Run(ctx, job)
}

func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	syscall.ForkLock.RLock() // so that no other job inherits an end
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	file, theirs := os.NewFile(uintptr(pair[0]), "bridge"), os.NewFile(uintptr(pair[1]), "office")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return conn.(*net.UnixConn), theirs, nil
}

// receiveListeners gives the bridge its orders, and returns a listener for each address and then the proxy's.
func receiveListeners(bridge *net.UnixConn, o orders) (listeners []net.Listener, err error) {
	if err := json.NewEncoder(bridge).Encode(o); err != nil {
		return nil, err
	}
	control := make([]byte, syscall.CmsgSpace(4*(len(o.Loopback)+1)))
	_, n, _, _, err := bridge.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) != 1 {
		return nil, errors.Join(err, errors.New("the bridge sent no listeners"))
	}
	descriptors, err := syscall.ParseUnixRights(&messages[0])
	for _, descriptor := range descriptors {
		file := os.NewFile(uintptr(descriptor), "listener")
		listener, failure := net.FileListener(file)
		listeners, err = append(listeners, listener), errors.Join(err, failure, file.Close())
	}
	if len(listeners) != len(o.Loopback)+1 {
		err = errors.Join(err, errors.New("the bridge sent too few listeners"))
	}
	return listeners, err
}
