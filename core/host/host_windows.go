package host

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

const executableHint = "host.needs-extension"

// ShellCommand is the argument list that runs one line in the system shell.
func ShellCommand(line string) []string {
	system, _ := windows.GetSystemDirectory()
	return []string{filepath.Join(system, "cmd.exe"), "/d", "/e:on", "/v:off", "/s", "/c", line}
}

// LoginEnv is the app's environment, filled in from what a new login would get: a tool
// installed since this one began is found too.
func LoginEnv(context.Context) []string {
	var token windows.Token
	if windows.OpenProcessToken(windows.CurrentProcess(), windows.TOKEN_QUERY|windows.TOKEN_DUPLICATE, &token) != nil {
		return os.Environ()
	}
	defer func() { _ = token.Close() }()
	login, _ := token.Environ(false)
	return fillIn(os.Environ(), login)
}

// restrict replaces what the folder inherits with full control for this user and the system.
func restrict(dir string) error {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	wanted, err := windows.SecurityDescriptorFromString("D:PAI(A;OICI;FA;;;" + user.User.Sid.String() + ")(A;OICI;FA;;;SY)")
	if err != nil {
		return err
	}
	// Setting it visits every file below, so that is done only once.
	present, err := windows.GetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err == nil && present != nil && present.String() == wanted.String() {
		return nil
	}
	list, _, err := wanted.DACL()
	if err != nil {
		return err
	}
	return windows.SetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT,
		windows.DACL_SECURITY_INFORMATION|windows.PROTECTED_DACL_SECURITY_INFORMATION, nil, nil, list, nil)
}

// runnable gives the program that path names, with or without its extension, else "". It
// passes over the shell script without an extension that npm puts beside each .cmd shim.
func runnable(path string, env []string) string {
	startable := []string{".com", ".exe", ".bat", ".cmd"}
	order := filepath.SplitList(strings.ToLower(cmp.Or(Getenv(env, "PATHEXT"), strings.Join(startable, ";"))))
	for _, extension := range append([]string{""}, order...) {
		if !slices.Contains(startable, strings.ToLower(filepath.Ext(path+extension))) {
			continue
		}
		if info, err := os.Stat(path + extension); err == nil && !info.IsDir() {
			return path + extension
		}
	}
	return ""
}

// adapt hides the console, and gives cmd.exe its line as it stands: it does not undo the
// quoting that other programs do.
func adapt(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	last := len(cmd.Args) - 1
	if slices.Equal(cmd.Args, ShellCommand(cmd.Args[last])) {
		cmd.SysProcAttr.CmdLine = windows.ComposeCommandLine(cmd.Args[:last]) + ` "` + cmd.Args[last] + `"`
	}
}

func open(target string) error {
	file, err := windows.UTF16PtrFromString(target)
	if err != nil {
		return err
	}
	// The shell wants COM on the calling thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if windows.CoInitializeEx(0, windows.COINIT_APARTMENTTHREADED|windows.COINIT_DISABLE_OLE1DDE) == nil {
		defer windows.CoUninitialize()
	}
	return windows.ShellExecute(0, nil, file, nil, nil, windows.SW_SHOWNORMAL)
}

func systemLanguage() string {
	languages, _ := windows.GetUserPreferredUILanguages(windows.MUI_LANGUAGE_NAME)
	return cmp.Or(languages...)
}
