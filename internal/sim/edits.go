package sim

import "strings"

// An edit changes one file of the standard library. None adds a line, so tracebacks keep their line numbers.
type edit struct {
	file string
	// anchor is the text to replace. It must occur exactly once, unless everywhere is set.
	anchor, replacement string
	everywhere          bool
}

func replace(file, anchor, replacement string) edit {
	return edit{file: file, anchor: anchor, replacement: replacement}
}

// begin puts a statement at the start of the function with that signature.
func begin(file, signature, statement string) edit {
	head := "\nfunc " + signature + " {"
	return replace(file, head, head+" "+statement+";")
}

func (e edit) apply(source string) (edited string, ok bool) {
	count := strings.Count(source, e.anchor)
	return strings.ReplaceAll(source, e.anchor, e.replacement), count == 1 || count > 1 && e.everywhere
}

// edits hands the standard library's threads, time, chance and system calls to the code under _guest.
var edits = []edit{
	// One thread, on a machine with one core.
	replace("runtime/proc.go", `const haveSysmon = GOARCH != "wasm"`, "const haveSysmon = false"),
	replace("runtime/proc.go", "if procresize(procs) != nil {", "if procs = 1; procresize(procs) != nil {"),
	begin("runtime/proc.go", "newm(fn func(), pp *p, id int64)", `SimRefuse("thread", "needed a second thread, as profiling and tracing do")`),
	begin("runtime/proc.go", "startTemplateThread()", "return"),
	begin("runtime/proc.go", "LockOSThread()", "return"),
	begin("runtime/proc.go", "UnlockOSThread()", "return"),
	begin("runtime/proc.go", "lockOSThread()", "return"),
	begin("runtime/proc.go", "unlockOSThread()", "return"),
	begin("runtime/debug.go", "GOMAXPROCS(n int) int", "n = 0"),
	begin("runtime/os_linux.go", "getCPUCount() int32", "return 1"),
	begin("runtime/os_linux.go", "getHugePageSize() uintptr", "return 0"),
	begin("runtime/cgroup_linux.go", "defaultGOMAXPROCSInit()", "return"),
	begin("runtime/signal_unix.go", "preemptM(mp *m)", "return"),
	begin("runtime/signal_unix.go", "sigenable(sig uint32)", "return"),
	begin("runtime/signal_unix.go", "sigdisable(sig uint32)", "return"),
	replace("runtime/sigqueue.go", "notetsleepg(&sig.note, -1)", "simAwaitSignal()"),
	replace("runtime/cgocall.go", "\tcgocallbackg1(fn, frame, ctxt)", "\tsimCallback(fn, frame, ctxt)"),

	// The order of goroutines.
	replace("runtime/runtime2.go", "\tvalgrindStackID uintptr\n", "\tvalgrindStackID uintptr; sim simGoroutine\n"),
	replace("runtime/proc.go", "\tnewg.startpc = fn.fn\n", "\tnewg.startpc = fn.fn; simNewGoroutine(newg, callergp)\n"),
	begin("runtime/proc.go", "runqput(pp *p, gp *g, next bool)", "next = false"),
	begin("runtime/proc.go", "runqget(pp *p) (gp *g, inheritTime bool)", "return simNextGoroutine(pp), false"),
	begin("runtime/proc.go", "Gosched()", "simGosched()"),
	begin("runtime/mgcpacer.go", "readGOGC() int32", "return simGCPercent"),
	begin("runtime/chan.go", "chansend1(c *hchan, elem unsafe.Pointer)", "simSwitchPoint()"),
	begin("runtime/chan.go", "chanrecv1(c *hchan, elem unsafe.Pointer)", "simSwitchPoint()"),
	begin("runtime/chan.go", "chanrecv2(c *hchan, elem unsafe.Pointer) (received bool)", "simSwitchPoint()"),
	begin("runtime/chan.go", "closechan(c *hchan)", "simSwitchPoint()"),
	begin("runtime/chan.go", "selectnbsend(c *hchan, elem unsafe.Pointer) (selected bool)", "simSwitchPoint()"),
	begin("runtime/chan.go", "selectnbrecv(elem unsafe.Pointer, c *hchan) (selected, received bool)", "simSwitchPoint()"),
	begin("runtime/select.go", "selectgo(cas0 *scase, order0 *uint16, pc0 *uintptr, nsends, nrecvs int, block bool) (int, bool)", "simSwitchPoint()"),
	begin("sync/mutex.go", "(m *Mutex) Lock()", "simSwitchPoint()"),
	begin("sync/rwmutex.go", "(rw *RWMutex) Lock()", "simSwitchPoint()"),
	begin("sync/rwmutex.go", "(rw *RWMutex) RLock()", "simSwitchPoint()"),

	// Speed.
	begin("runtime/mem_linux.go", "sysMapOS(v unsafe.Pointer, n uintptr, vmaName string)", `if vmaName == "heap" { simMapHeap(v, n); return }`),
	begin("runtime/mgcscavenge.go", "(s *scavengerState) wake()", "return"),

	// Time.
	begin("runtime/time_nofake.go", "nanotime() int64", "return SimMonotonic()"),
	replace("runtime/timeasm.go", "//go:build !faketime", "//go:build ignore && !faketime"),
	replace("runtime/time_linux_amd64.s", "//go:build !faketime", "//go:build ignore && !faketime"),
	begin("runtime/time.go", "time_runtimeNow() (sec int64, nsec int32, mono int64)", "simStep(getg())"),
	begin("runtime/time.go", "time_runtimeNano() int64", "simStep(getg())"),
	begin("time/time.go", "Now() Time", "simReadClock()"),
	begin("time/time.go", "Since(t Time) Duration", "simReadClock()"),
	begin("time/time.go", "Until(t Time) Duration", "simReadClock()"),
	// This edit is in the assembly because golang.org/x/sys/unix jumps straight to it.
	replace("syscall/asm_linux_amd64.s", "TEXT ·gettimeofday(SB),NOSPLIT,$0-16", "TEXT ·gettimeofday(SB),NOSPLIT,$0-16; RET ·simGettimeofday(SB)"),

	// Chance.
	replace("runtime/rand.go", "\tglobalRand.state.Init(*seed)", "\tsimReadIdentity(seed); globalRand.state.Init(*seed)"),
	begin("runtime/rand.go", "rand() uint64", "return getg().sim.draw(simForPrograms)"),
	begin("runtime/rand.go", "maps_rand() uint64", "return getg().sim.draw(simForMaps)"),
	replace("runtime/select.go", "cheaprandn(", "simSelectOrder("),
	begin("runtime/vgetrandom_linux.go", "vgetrandomInit()", "return"),

	// Waiting for sockets.
	begin("runtime/netpoll_epoll.go", "netpollinit()", "return"),
	begin("runtime/netpoll_epoll.go", "netpollBreak()", "return"),
	begin("runtime/netpoll_epoll.go", "netpoll(delay int64) (gList, int32)", "return gList{}, 0"),
	begin("runtime/netpoll_epoll.go", "netpollopen(fd uintptr, pd *pollDesc) uintptr", "return simPollOpen(fd, pd)"),
	begin("runtime/netpoll_epoll.go", "netpollclose(fd uintptr) uintptr", "return simPollClose(fd)"),

	// System calls.
	begin("syscall/syscall_linux.go", "Syscall(trap, a1, a2, a3 uintptr) (r1, r2 uintptr, err Errno)", "return simSyscall(trap, a1, a2, a3, 0, 0, 0)"),
	begin("syscall/syscall_linux.go", "Syscall6(trap, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2 uintptr, err Errno)", "return simSyscall(trap, a1, a2, a3, a4, a5, a6)"),
	begin("syscall/syscall_linux.go", "RawSyscall6(trap, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2 uintptr, err Errno)", "return simSyscall(trap, a1, a2, a3, a4, a5, a6)"),
	{file: "syscall/zsyscall_linux_amd64.go", anchor: "rawSyscallNoError(", replacement: "simSyscallNoError(", everywhere: true},
	begin("syscall/exec_unix.go", "forkExec(argv0 string, argv []string, attr *ProcAttr) (pid int, err error)", `runtime.SimRefuse("child", "started the child process "+argv0)`),
	begin("net/interface_linux.go", "interfaceTable(ifindex int) ([]Interface, error)", "return simInterfaces(ifindex), nil"),
	begin("net/interface_linux.go", "interfaceAddrTable(ifi *Interface) ([]Addr, error)", "return simInterfaceAddrs(ifi), nil"),
	begin("net/lookup_unix.go", "(r *Resolver) lookupHost(ctx context.Context, host string) (addrs []string, err error)", "return []string{simLookup(host).String()}, nil"),
	begin("net/lookup_unix.go", "(r *Resolver) lookupIP(ctx context.Context, network, host string) (addrs []IPAddr, err error)", "return []IPAddr{{IP: simLookup(host)}}, nil"),
}
