// GNUstep's headers, and what ui/native_darwin.m uses of macOS beyond them, after Apple's reference.

#pragma once

#define __objc_runtime_INCLUDE_GNU // leaves out GCC's objc/runtime.h, which ARC cannot read
#import <objc/objc.h>
typedef struct objc_ivar *Ivar;
typedef struct objc_method *Method;

#import <AppKit/AppKit.h>

typedef const struct __CFDictionary *CFDictionaryRef;
CFDictionaryRef CGSessionCopyCurrentDictionary(void);
void CFRelease(const void *object);

typedef struct dispatch_queue_s *dispatch_queue_t;
dispatch_queue_t dispatch_get_main_queue(void);
void dispatch_async(dispatch_queue_t queue, void (^block)(void));

#define NSEventTypeApplicationDefined NSApplicationDefined

@interface NSApplication (Apple)
- (BOOL)setActivationPolicy:(NSApplicationActivationPolicy)policy;
@end

@interface NSWindow (Apple)
@property(readonly, getter=isMiniaturized) BOOL miniaturized;
@end

@interface NSPasteboard (Apple)
- (NSInteger)clearContents;
@end
