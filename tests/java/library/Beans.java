package library;

import static support.Check.print;

import java.beans.Introspector;
import java.beans.PropertyChangeSupport;
import java.beans.PropertyDescriptor;
import java.beans.PropertyEditor;
import java.beans.PropertyEditorManager;
import java.beans.XMLDecoder;
import java.beans.XMLEncoder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;

/** java.beans, which lives in the desktop module and calls methods through a trampoline class. */
public class Beans {
    public static class Account {
        private final PropertyChangeSupport changes = new PropertyChangeSupport("account");
        private String owner;
        private int[] limits = {};

        public String getOwner() { return owner; }
        public int[] getLimits() { return limits; }
        public void setLimits(int[] limits) { this.limits = limits; }
        public boolean isOpen() { return owner != null; }

        public void setOwner(String name) {
            changes.firePropertyChange("owner", owner, name);
            owner = name;
        }
    }

    public static void main(String[] args) throws Exception {
        Account account = new Account();
        account.changes.addPropertyChangeListener(event -> print(event));
        new PropertyDescriptor("owner", Account.class).getWriteMethod().invoke(account, "Zoë");
        account.setLimits(new int[] {0, 5});
        for (PropertyDescriptor property : Introspector.getBeanInfo(Account.class).getPropertyDescriptors()) {
            print(property.getName(), property.getPropertyType(), property.getReadMethod().invoke(account),
                  property.getWriteMethod());
        }
        PropertyEditor editor = PropertyEditorManager.findEditor(int.class);
        editor.setAsText("0x10");
        print(editor.getValue());

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (XMLEncoder encoder = new XMLEncoder(bytes)) {
            encoder.writeObject(account);
        }
        try (XMLDecoder decoder = new XMLDecoder(new ByteArrayInputStream(bytes.toByteArray()))) {
            Account copy = (Account) decoder.readObject();
            print(copy.getOwner(), copy.getLimits());
        }
    }
}
