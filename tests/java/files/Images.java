// flags: -Djava.awt.headless=true
package files;

import static support.Check.print;

import java.awt.Color;
import java.awt.Dimension;
import java.awt.Insets;
import java.awt.Polygon;
import java.awt.Rectangle;
import java.awt.geom.Area;
import java.awt.image.BufferedImage;
import java.io.File;
import javax.imageio.ImageIO;

/** The parts of AWT that need no native code: geometry, colours, and image files. */
public class Images {
    public static void main(String[] args) throws Exception {
        Area area = new Area(new Polygon(new int[] {0, 10, 0}, new int[] {0, 0, 10}, 3));
        area.intersect(new Area(new Rectangle(new Dimension(4, 20))));
        print(area.getBounds(), area.contains(1, 1), new Insets(1, 2, 3, 4), Color.ORANGE.darker());
        int[] types = {BufferedImage.TYPE_INT_RGB, BufferedImage.TYPE_3BYTE_BGR, BufferedImage.TYPE_BYTE_BINARY};
        for (String format : new String[] {"png", "bmp", "gif"}) {
            for (int type : types) {
                BufferedImage image = new BufferedImage(8, 5, type);
                image.setRGB(3, 2, Color.YELLOW.getRGB());
                File file = File.createTempFile("image", "." + format);
                print(format, ImageIO.write(image, format, file), new Color(ImageIO.read(file).getRGB(3, 2)),
                        file.delete());
            }
        }
    }
}
