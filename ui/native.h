// What each system's file provides. All of it runs on the main thread, but for errand_wake.

#ifdef __cplusplus
extern "C" {
#endif

enum { ERRAND_WIDTH = 1200, ERRAND_HEIGHT = 760, ERRAND_MIN_WIDTH = 800, ERRAND_MIN_HEIGHT = 560 };

// errand_connect prepares the toolkit. It gives 0 if there is no display.
int errand_connect(void);
void errand_run_loop(void);
void errand_end_loop(void);
// errand_wake has errandDrain called on the main thread soon.
void errand_wake(void);

// errand_new_frame makes a hidden window for the web view, or gives NULL to let webview make it.
void *errand_new_frame(const void *png, int size);
// errand_adopt guards the new web view, given webview's handle. It gives 0 if the view is unusable.
int errand_adopt(void *webview);
// errand_allow_load lets the next navigation through. Any other would hand the binding to a foreign page.
void errand_allow_load(void);
// errand_raise takes the desktop's activation token, which may be empty.
void errand_raise(const char *token);
// errand_drop_frame destroys the web view, given webview's handle, and its window.
void errand_drop_frame(void *webview);

void errand_keep_signals_safe(void);
void errand_copy(const char *text);
// errand_pick_folder returns at once, and answers through errandPicked.
void errand_pick_folder(const char *start);
void errand_alert(const char *title, const char *text);

// Go provides these.
void errandDrain(void);
void errandClosed(void); // the user closed the window, which is now hidden
void errandCrashed(void);
void errandPicked(char *folder);
void errandReopen(void);
void errandQuit(void);
void errandNotificationClicked(char *identifier);

// webview provides this.
void webview_destroy(void *webview);

#ifdef __cplusplus
}
#endif
