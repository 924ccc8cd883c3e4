/* The parts of AWT that are plain Java: colours, geometry, and images as arrays of pixels, which ImageIO reads and
 * writes. Their classes only announce their fields to native code that Cordon does not have. Whatever draws finds no
 * native and throws UnsatisfiedLinkError. */
#include "classlib-bridge/natives.h"

#define PLAIN_JAVA(class_name) NATIVE_CLASS(class_name, NOTHING_TO_DO("initIDs", "()V"))

PLAIN_JAVA("java/awt/Dimension");
PLAIN_JAVA("java/awt/Font");
PLAIN_JAVA("java/awt/Insets");
PLAIN_JAVA("java/awt/Toolkit");
PLAIN_JAVA("java/awt/image/BufferedImage");
PLAIN_JAVA("java/awt/image/ColorModel");
PLAIN_JAVA("java/awt/image/IndexColorModel");
PLAIN_JAVA("java/awt/image/Kernel");
PLAIN_JAVA("java/awt/image/Raster");
PLAIN_JAVA("java/awt/image/SampleModel");
PLAIN_JAVA("java/awt/image/SinglePixelPackedSampleModel");
PLAIN_JAVA("sun/awt/image/ByteComponentRaster");
PLAIN_JAVA("sun/awt/image/BytePackedRaster");
PLAIN_JAVA("sun/awt/image/IntegerComponentRaster");
PLAIN_JAVA("sun/awt/image/ShortComponentRaster");
PLAIN_JAVA("sun/java2d/Disposer");
