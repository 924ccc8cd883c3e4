/* The natives of java.base that belong to features which a guest never has. The library is turned away before it gets
 * to most of them; their rows make any other way there a refusal that is named and on record. */
#include "classlib-bridge/io/errors.h"

#define PROCESS(name, signature) REFUSED(name, signature, CAPABILITY_PROCESS, NULL)
#define SOCKETS(name, signature) REFUSED(name, signature, CAPABILITY_NETWORK_LISTEN, refuse_with_socket_exception)
#define MACHINE(name, signature) REFUSED(name, signature, CAPABILITY_MACHINE, NULL)
#define LINKER(name, signature) REFUSED(name, signature, CAPABILITY_FOREIGN, NULL)
#define INTERNALS(name, signature) REFUSED(name, signature, CAPABILITY_VM_INTERNALS, NULL)

/* Only the guest's own process has a handle, and the library lets nobody end or await that. */
NATIVE_CLASS("java/lang/ProcessHandleImpl", PROCESS("waitForProcessExit0", "(JZ)I"), PROCESS("destroy0", "(JJZ)Z"));

/* Listening, datagram, multicast and Unix-domain sockets, and network interfaces. None of them can be made. */
NATIVE_CLASS("java/net/NetworkInterface", SOCKETS("isUp0", "(Ljava/lang/String;I)Z"),
             SOCKETS("isLoopback0", "(Ljava/lang/String;I)Z"), SOCKETS("supportsMulticast0", "(Ljava/lang/String;I)Z"),
             SOCKETS("isP2P0", "(Ljava/lang/String;I)Z"), SOCKETS("getMacAddr0", "([BLjava/lang/String;I)[B"),
             SOCKETS("getMTU0", "(Ljava/lang/String;I)I"));
NATIVE_CLASS("sun/nio/ch/DatagramChannelImpl", SOCKETS("disconnect0", "(Ljava/io/FileDescriptor;Z)V"),
             SOCKETS("receive0", "(Ljava/io/FileDescriptor;JIJZ)I"),
             SOCKETS("send0", "(Ljava/io/FileDescriptor;JIJI)I"));
NATIVE_CLASS("sun/nio/ch/DatagramDispatcher", SOCKETS("read0", "(Ljava/io/FileDescriptor;JI)I"),
             SOCKETS("readv0", "(Ljava/io/FileDescriptor;JI)J"), SOCKETS("write0", "(Ljava/io/FileDescriptor;JI)I"),
             SOCKETS("writev0", "(Ljava/io/FileDescriptor;JI)J"),
             SOCKETS("dup0", "(Ljava/io/FileDescriptor;Ljava/io/FileDescriptor;)V"));
NATIVE_CLASS("sun/nio/ch/NativeSocketAddress", SOCKETS("AFINET", "()I"), SOCKETS("AFINET6", "()I"),
             SOCKETS("sizeofSockAddr4", "()I"), SOCKETS("sizeofSockAddr6", "()I"), SOCKETS("sizeofFamily", "()I"),
             SOCKETS("offsetFamily", "()I"), SOCKETS("offsetSin4Port", "()I"), SOCKETS("offsetSin4Addr", "()I"),
             SOCKETS("offsetSin6Port", "()I"), SOCKETS("offsetSin6Addr", "()I"), SOCKETS("offsetSin6ScopeId", "()I"),
             SOCKETS("offsetSin6FlowInfo", "()I"));
NATIVE_CLASS(
    "sun/nio/ch/Net", SOCKETS("canIPv6SocketJoinIPv4Group0", "()Z"), SOCKETS("canJoin6WithIPv4Group0", "()Z"),
    SOCKETS("canUseIPv6OptionsWithIPv4LocalAddress0", "()Z"), SOCKETS("listen", "(Ljava/io/FileDescriptor;I)V"),
    SOCKETS("accept", "(Ljava/io/FileDescriptor;Ljava/io/FileDescriptor;[Ljava/net/InetSocketAddress;)I"),
    SOCKETS("remotePort", "(Ljava/io/FileDescriptor;)I"),
    SOCKETS("remoteInetAddress", "(Ljava/io/FileDescriptor;)Ljava/net/InetAddress;"),
    SOCKETS("discardOOB", "(Ljava/io/FileDescriptor;)Z"), SOCKETS("joinOrDrop4", "(ZLjava/io/FileDescriptor;III)I"),
    SOCKETS("blockOrUnblock4", "(ZLjava/io/FileDescriptor;III)I"),
    SOCKETS("joinOrDrop6", "(ZLjava/io/FileDescriptor;[BI[B)I"),
    SOCKETS("blockOrUnblock6", "(ZLjava/io/FileDescriptor;[BI[B)I"),
    SOCKETS("setInterface4", "(Ljava/io/FileDescriptor;I)V"), SOCKETS("getInterface4", "(Ljava/io/FileDescriptor;)I"),
    SOCKETS("setInterface6", "(Ljava/io/FileDescriptor;I)V"), SOCKETS("getInterface6", "(Ljava/io/FileDescriptor;)I"));
NATIVE_CLASS("sun/nio/ch/UnixDomainSockets", SOCKETS("localAddress0", "(Ljava/io/FileDescriptor;)[B"),
             SOCKETS("socket0", "()I"), SOCKETS("bind0", "(Ljava/io/FileDescriptor;[B)V"),
             SOCKETS("connect0", "(Ljava/io/FileDescriptor;[B)I"),
             SOCKETS("accept0", "(Ljava/io/FileDescriptor;Ljava/io/FileDescriptor;[Ljava/lang/Object;)I"));
NATIVE_CLASS("sun/net/sdp/SdpSupport", SOCKETS("create0", "()I"), SOCKETS("convert0", "(I)V"));

/* The library is told that there is IPv6, and then uses Inet6AddressImpl for both families. */
NATIVE_CLASS("java/net/Inet4AddressImpl", SOCKETS("getLocalHostName", "()Ljava/lang/String;"),
             SOCKETS("lookupAllHostAddr", "(Ljava/lang/String;)[Ljava/net/InetAddress;"),
             SOCKETS("getHostByAddr", "([B)Ljava/lang/String;"), SOCKETS("isReachable0", "([BI[BI)Z"));

/* There is no console, inherited socket, desktop proxy setting, mount table, inotify or container. */
NATIVE_CLASS("jdk/internal/io/JdkConsoleImpl", MACHINE("echo", "(Z)Z"));
NATIVE_CLASS("sun/nio/ch/InheritedChannel", MACHINE("dup", "(I)I"), MACHINE("dup2", "(II)V"),
             MACHINE("open0", "(Ljava/lang/String;I)I"), MACHINE("close0", "(I)V"), MACHINE("soType0", "(I)I"),
             MACHINE("addressFamily", "(I)I"), MACHINE("inetPeerAddress0", "(I)Ljava/net/InetAddress;"),
             MACHINE("unixPeerAddress0", "(I)[B"), MACHINE("peerPort0", "(I)I"), MACHINE("isConnected", "(I)Z"));
NATIVE_CLASS("sun/net/spi/DefaultProxySelector",
             MACHINE("getSystemProxies", "(Ljava/lang/String;Ljava/lang/String;)[Ljava/net/Proxy;"));
NATIVE_CLASS("sun/nio/fs/LinuxNativeDispatcher", MACHINE("getmntent0", "(JLsun/nio/fs/UnixMountEntry;JI)I"),
             MACHINE("endmntent", "(J)V"));
NATIVE_CLASS("sun/nio/fs/LinuxWatchService", MACHINE("eventSize", "()I"), MACHINE("eventOffsets", "()[I"),
             MACHINE("inotifyInit", "()I"), MACHINE("inotifyAddWatch", "(IJI)I"), MACHINE("inotifyRmWatch", "(II)V"),
             MACHINE("configureBlocking", "(IZ)V"), MACHINE("socketpair", "([I)V"), MACHINE("poll", "(II)I"));
NATIVE_CLASS("sun/nio/fs/UnixNativeDispatcher", MACHINE("rewind", "(J)V"), MACHINE("getlinelen", "(J)I"),
             MACHINE("read0", "(IJI)I"), MACHINE("write0", "(IJI)I"));
NATIVE_CLASS("jdk/internal/platform/CgroupMetrics", MACHINE("isContainerized0", "()Z"),
             MACHINE("getTotalMemorySize0", "()J"), MACHINE("getTotalSwapSize0", "()J"));

/* The foreign linker is reported as unsupported. */
NATIVE_CLASS("jdk/internal/foreign/abi/NativeEntryPoint",
             LINKER("makeDowncallStub", "(Ljava/lang/invoke/MethodType;Ljdk/internal/foreign/abi/ABIDescriptor;[Ljdk/"
                                        "internal/foreign/abi/VMStorage;[Ljdk/internal/foreign/abi/VMStorage;ZIZ)J"),
             LINKER("freeDowncallStub0", "(J)Z"), LINKER("registerNatives", "()V"));
NATIVE_CLASS("jdk/internal/foreign/abi/UpcallLinker",
             LINKER("makeUpcallStub", "(Ljava/lang/invoke/MethodHandle;Ljdk/internal/foreign/abi/ABIDescriptor;Ljdk/"
                                      "internal/foreign/abi/UpcallLinker$CallRegs;ZJ)J"),
             LINKER("registerNatives", "()V"));
NATIVE_CLASS("jdk/internal/foreign/abi/UpcallStubs", LINKER("freeUpcallStub0", "(J)Z"),
             LINKER("registerNatives", "()V"));
NATIVE_CLASS("jdk/internal/foreign/abi/fallback/LibFallback", LINKER("init", "()Z"), LINKER("sizeofCif", "()J"),
             LINKER("createClosure", "(JLjava/lang/Object;[J)I"), LINKER("freeClosure", "(JJ)V"),
             LINKER("doDowncall", "(JJJJLjava/lang/Object;JI[Ljava/lang/Object;I)V"),
             LINKER("ffi_prep_cif", "(JIIJJ)I"), LINKER("ffi_prep_cif_var", "(JIIIJJ)I"),
             LINKER("ffi_get_struct_offsets", "(IJJ)I"), LINKER("ffi_default_abi", "()I"),
             LINKER("ffi_type_struct", "()S"), LINKER("ffi_type_void", "()J"), LINKER("ffi_type_uint8", "()J"),
             LINKER("ffi_type_sint8", "()J"), LINKER("ffi_type_uint16", "()J"), LINKER("ffi_type_sint16", "()J"),
             LINKER("ffi_type_uint32", "()J"), LINKER("ffi_type_sint32", "()J"), LINKER("ffi_type_uint64", "()J"),
             LINKER("ffi_type_sint64", "()J"), LINKER("ffi_type_float", "()J"), LINKER("ffi_type_double", "()J"),
             LINKER("ffi_type_pointer", "()J"), LINKER("ffi_sizeof_short", "()I"), LINKER("ffi_sizeof_int", "()I"),
             LINKER("ffi_sizeof_long", "()I"), LINKER("ffi_sizeof_wchar", "()I"), LINKER("alignof_long_long", "()I"),
             LINKER("alignof_double", "()I"));
NATIVE_CLASS("jdk/internal/loader/RawNativeLibraries", LINKER("unload0", "(Ljava/lang/String;J)V"));

/* Continuations are reported as unsupported, so a virtual thread is never mounted on another. */
NATIVE_CLASS("java/lang/StackStreamFactory$AbstractStackWalker",
             INTERNALS("setContinuation", "(J[Ljava/lang/Object;Ljdk/internal/vm/Continuation;)V"));
NATIVE_CLASS("java/lang/Thread", INTERNALS("setCurrentThread", "(Ljava/lang/Thread;)V"));
NATIVE_CLASS("java/lang/VirtualThread", INTERNALS("postPinnedEvent", "(Ljava/lang/String;)V"),
             INTERNALS("notifyJvmtiStart", "()V"), INTERNALS("notifyJvmtiEnd", "()V"),
             INTERNALS("notifyJvmtiMount", "(Z)V"), INTERNALS("notifyJvmtiUnmount", "(Z)V"),
             INTERNALS("notifyJvmtiDisableSuspend", "(Z)V"));
NATIVE_CLASS("jdk/internal/vm/Continuation", INTERNALS("doYield", "()I"),
             INTERNALS("enterSpecial", "(Ljdk/internal/vm/Continuation;ZZ)V"),
             INTERNALS("isPinned0", "(Ljdk/internal/vm/ContinuationScope;)I"));

/* HotSpot's class archive, counters, attach mechanism, thread snapshots and vector instructions. */
NATIVE_CLASS("java/lang/invoke/LambdaProxyClassArchive",
             INTERNALS("addToArchive",
                       "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/"
                       "MethodType;Ljava/lang/invoke/MemberName;Ljava/lang/invoke/MethodType;Ljava/lang/Class;)V"),
             INTERNALS("findFromArchive",
                       "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/"
                       "MethodType;Ljava/lang/invoke/MemberName;Ljava/lang/invoke/MethodType;)Ljava/lang/Class;"));
NATIVE_CLASS("jdk/internal/misc/CDS", INTERNALS("logLambdaFormInvoker", "(Ljava/lang/String;)V"),
             INTERNALS("defineArchivedModules", "(Ljava/lang/ClassLoader;Ljava/lang/ClassLoader;)V"),
             INTERNALS("dumpClassList", "(Ljava/lang/String;)V"),
             INTERNALS("dumpDynamicArchive", "(Ljava/lang/String;)V"));
NATIVE_CLASS("jdk/internal/perf/Perf", INTERNALS("attach0", "(I)Ljava/nio/ByteBuffer;"),
             INTERNALS("detach", "(Ljava/nio/ByteBuffer;)V"),
             INTERNALS("createByteArray", "(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;"));
NATIVE_CLASS("jdk/internal/vm/VMSupport",
             INTERNALS("initAgentProperties", "(Ljava/util/Properties;)Ljava/util/Properties;"),
             INTERNALS("getVMTemporaryDirectory", "()Ljava/lang/String;"));
NATIVE_CLASS("jdk/internal/vm/ThreadSnapshot",
             INTERNALS("create", "(Ljava/lang/Thread;)Ljdk/internal/vm/ThreadSnapshot;"));
NATIVE_CLASS("jdk/internal/vm/vector/VectorSupport", INTERNALS("getCPUFeatures", "()Ljava/lang/String;"),
             INTERNALS("getMaxLaneCount", "(Ljava/lang/Class;)I"), INTERNALS("registerNatives", "()I"));

/* No default path leads here: bootstrap arguments are always pushed, no memory is persistent, and selectors use epoll.
 */
NATIVE_CLASS("java/lang/invoke/MethodHandleNatives",
             INTERNALS("copyOutBootstrapArguments", "(Ljava/lang/Class;[III[Ljava/lang/Object;IZLjava/lang/Object;)V"));
NATIVE_CLASS("jdk/internal/misc/Unsafe", INTERNALS("getUncompressedObject", "(J)Ljava/lang/Object;"),
             INTERNALS("writeback0", "(J)V"), INTERNALS("writebackPreSync0", "()V"),
             INTERNALS("writebackPostSync0", "()V"));
NATIVE_CLASS("sun/nio/ch/IOUtil", INTERNALS("randomBytes", "([B)Z"));
NATIVE_CLASS("sun/nio/ch/PollSelectorImpl", INTERNALS("poll", "(JII)I"));
