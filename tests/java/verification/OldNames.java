// modes: default
package verification;

import static java.lang.constant.ConstantDescs.CD_int;
import static support.Check.that;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import support.Check;
import support.Definer;

/** In a class from before Java 5, a name is legal if Character calls it an identifier. Tries each end of every range. */
public class OldNames {
    static int kind(int codePoint) {
        return Character.isJavaIdentifierStart(codePoint) ? 2 : Character.isJavaIdentifierPart(codePoint) ? 1 : 0;
    }

    static boolean loads(String name) {
        byte[] bytes = ClassFile.of().build(ClassDesc.of("Old"), type -> type.withVersion(48, 0).withField(name, CD_int, 0));
        try {
            return new Definer().define(bytes) != null;
        } catch (ClassFormatError e) {
            return false;
        }
    }

    public static void main(String[] args) {
        int tried = 0;
        for (int point = 0x80; point < Character.MAX_CODE_POINT; point++) {
            int kind = kind(point);
            if (kind != kind(point - 1) || kind != kind(point + 1)) {
                String text = Character.toString(point);
                that(loads(text) == (kind == 2) && loads("a" + text) == (kind > 0), Integer.toHexString(point));
                tried++;
            }
        }
        Check.print(tried);
    }
}
